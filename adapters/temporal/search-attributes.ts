import { type Connection, isGrpcServiceError } from '@temporalio/client';
import { searchAttributeNames } from '../../domain/orchestration/search-attributes.js';
import { waitUntil } from '../programs/servers.js';
import type { Temporal } from './connection.js';

const names = Object.values(searchAttributeNames);
const keywordType = 2;
const grpc = { invalidArgument: 3, alreadyExists: 6 };

/** Registers our search attributes on a cluster that lacks them. The embedded server starts with them. */
export async function ensureSearchAttributes({ client, namespace, embedded }: Temporal): Promise<void> {
  // Asking in a query needs no operator's rights, which Temporal Cloud does not give.
  const registered = () =>
    client.workflow.count(names.map((name) => `${name} = ""`).join(' AND ')).then(
      () => true,
      (error: Error) => {
        if (isGrpcServiceError(error.cause) && error.cause.code === grpc.invalidArgument) return false;
        throw error;
      },
    );
  if (embedded || (await registered())) return;
  for (const name of names) {
    const request = { namespace, searchAttributes: { [name]: keywordType } };
    await (client.connection as Connection).operatorService
      .addSearchAttributes(request)
      .catch((cause: unknown) => {
        if (isGrpcServiceError(cause) && cause.code === grpc.alreadyExists) return;
        throw new Error(
          `Add the Keyword search attributes ${names.join(', ')} to the namespace ${namespace}.`,
          { cause },
        );
      });
  }
  await waitUntil('the search attributes to be registered', registered, { everyMs: 500 });
}
