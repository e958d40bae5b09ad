/**
 * A serverless worker, by Temporal's contract: each invocation connects, polls as one Worker Deployment Version,
 * and ends before its deadline. `@temporalio/lambda-worker` is not used, since it pins an older SDK and does not
 * tell activities that the end is near.
 */
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openServices } from '../adapters/services.js';
import { InputError } from '../domain/problems.js';
import { graceOf, host, versionOf } from './host.js';

export interface LambdaContext {
  getRemainingTimeInMillis(): number;
}

/** After the grace: for cancelled steps to report, and the connection to close. */
const closingMs = 5000;
const leastWorkMs = 1000;
const required = ['TEMPORAL_ADDRESS', 'RETRIAL_STORE', 'RETRIAL_BUILD_ID'];

export async function handler(_event: unknown, context: LambdaContext): Promise<void> {
  // Nothing else on Lambda's disk can be written.
  const env = { RETRIAL_HOME: join(tmpdir(), 'retrial'), XDG_CACHE_HOME: tmpdir(), ...process.env };
  const unset = required.filter((name) => !process.env[name]);
  if (unset.length > 0) throw new InputError(`A serverless worker needs ${unset.join(', ')}`);
  const graceMs = graceOf(env, '2m');
  const workMs = () => context.getRemainingTimeInMillis() - graceMs - closingMs;
  if (workMs() < leastWorkMs) {
    throw new InputError(
      "This invocation has no time to work. Raise the function's timeout, or lower RETRIAL_GRACE",
    );
  }
  const services = await openServices(env);
  const ending = new AbortController();
  const watch = setInterval(() => workMs() <= 0 && ending.abort(), 100);
  // Lambda has no user namespaces, and so no sandbox.
  const options = { only: 'main', slots: 8, idleMs: 30_000, graceMs } as const;
  try {
    await host(services, { ...options, version: versionOf(env), signal: ending.signal });
  } finally {
    clearInterval(watch);
  }
}
