import { openServices } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { durationMs } from '../../domain/suite/fields.js';
import type { HostOptions } from '../../workers/host.js';

export interface WorkOptions extends Partial<Pick<HostOptions, 'only' | 'signal' | 'onReady'>> {
  /** How many steps it runs at once, on each queue. */
  slots?: number;
  /** Resolves once it has had nothing to do for this long, such as `10s`. */
  untilIdle?: string;
  env?: Env;
}

/** Serves the shared task queues. */
export async function work(options: WorkOptions = {}): Promise<void> {
  const { slots = 32, signal = new AbortController().signal, only, onReady, untilIdle } = options;
  const services = await openServices(options.env);
  const { graceOf, host, versionOf } = await import('../../workers/host.js');
  const idleMs = untilIdle === undefined ? undefined : durationMs(untilIdle, '--until-idle');
  const [graceMs, version] = [graceOf(services.env, '25s'), versionOf(services.env)];
  await host(services, { only, slots, idleMs, graceMs, version, signal, onReady });
}
