import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../domain/orchestration/faults.js';
import { plural } from '../../domain/report/text.js';
import { withTimeLimit } from '../programs/time-limit.js';
import type { HealthCheck } from './image-sandbox.js';

export class Unhealthy extends Fault {}

/** A check as an image or a Compose file gives it, with Docker's defaults. Undefined for `NONE`. */
export function dockerHealthCheck(
  [form, ...words]: string[],
  timing: Partial<Omit<HealthCheck, 'argv'>>,
): HealthCheck | undefined {
  if (form !== 'CMD' && form !== 'CMD-SHELL') return undefined;
  const {
    intervalMs = 30_000,
    timeoutMs = 30_000,
    startPeriodMs = 0,
    startIntervalMs = 5000,
    retries = 3,
  } = timing;
  const argv = form === 'CMD' ? words : ['/bin/sh', '-c', words.join(' ')];
  // Docker first probes after one interval. Here the first probe is at once, so its failure does not count.
  return { argv, intervalMs, timeoutMs, startPeriodMs, startIntervalMs, retries: retries + 1 };
}

/** Repeats a check by the rules of Docker's HEALTHCHECK. `probe` gives what a failed one printed, and else undefined. */
export async function awaitHealth(
  what: string,
  check: Omit<HealthCheck, 'argv'>,
  probe: (signal: AbortSignal) => Promise<string | undefined>,
  signal: AbortSignal,
): Promise<void> {
  const graceEnds = performance.now() + check.startPeriodMs;
  for (let failures = 0; ; ) {
    const isStarting = performance.now() < graceEnds;
    const failure = await withTimeLimit(check.timeoutMs, signal, probe);
    signal.throwIfAborted();
    if (failure === undefined) return;
    if (!isStarting && ++failures >= check.retries) {
      const printed = failure.trim() ? `: ${failure.trim().slice(-500)}` : '';
      throw new Unhealthy(
        'infrastructure',
        `${what} failed its health check ${plural(failures, 'time')}${printed}`,
      );
    }
    const waitMs = isStarting ? check.startIntervalMs : check.intervalMs;
    await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
