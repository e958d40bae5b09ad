import { type Client, isGrpcServiceError, isRetryableError, ServiceError } from '@temporalio/client';
import { throughOutages } from '../outages.js';
import { abortable } from './abortable.js';

/** gRPC's CANCELLED and DEADLINE_EXCEEDED, which the client never retries. An overloaded server answers with them. */
const overloadCodes: number[] = [1, 4];

/** Makes a request that is safe to repeat. The client alone gives up on a server that is away for some 20 seconds. */
export function throughRestarts<T>(
  client: Client,
  signal: AbortSignal,
  request: () => Promise<T>,
): Promise<T> {
  const isAway = (error: unknown): boolean =>
    !signal.aborted &&
    error instanceof ServiceError &&
    isGrpcServiceError(error.cause) &&
    (isRetryableError(error.cause) || overloadCodes.includes(error.cause.code));
  return throughOutages(() => abortable(client, signal, request), isAway, signal);
}
