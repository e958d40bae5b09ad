import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Services } from '../adapters/services.js';
import { Fault } from '../domain/orchestration/faults.js';
import { InputError, messageOf } from '../domain/problems.js';
import { clamp } from '../domain/statistics/descriptive.js';
import { Redactor } from '../domain/trace/redactor.js';
import type { ActivityContext } from './context.js';
import { DiskWatch } from './disk-watch.js';

const longestMessage = 2000;

/** What a worker lends to the activities it runs. */
export interface Host {
  readonly services: Services;
  /** Aborted, with a `handover` fault, when the worker wants to go. */
  readonly draining: AbortSignal;
}

/** Turns a plain function into a Temporal activity: heartbeats, interruption, and faults with no secrets. */
export function activity<Args extends unknown[], Result>(
  { services, draining }: Host,
  work: (context: ActivityContext, ...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    const temporal = Context.current();
    const signal = interruption(temporal);
    let redactor: Redactor | undefined;
    const clean = (text: string) =>
      (redactor ?? new Redactor(services.env)).text(text).slice(0, longestMessage);
    let doing: string | undefined;
    const disk = new DiskWatch(services.home);
    const timers = [
      setInterval(() => temporal.heartbeat(doing && clean(doing)), heartbeatEveryMs(temporal, services)),
      setInterval(() => void disk.look(), 1000),
    ];
    try {
      return await work(
        {
          services,
          signal,
          draining,
          checkDisk: () => disk.check(),
          progress(text) {
            doing = text;
          },
          redactWith(suitesOwn) {
            redactor = suitesOwn;
          },
        },
        ...args,
      );
    } catch (thrown) {
      const isLost = thrown instanceof Fault && thrown.kind === 'worker_lost';
      const error = signal.aborted && !isLost ? signal.reason : await causeOf(thrown, disk);
      if (error === temporal.cancellationSignal.reason) throw error;
      const type =
        error instanceof Fault ? error.kind : error instanceof InputError ? 'permanent' : 'infrastructure';
      if (services.env.RETRIAL_DEBUG && error instanceof Error) console.error(clean(error.stack ?? ''));
      throw ApplicationFailure.create({ type, message: clean(messageOf(error)) });
    } finally {
      for (const timer of timers) clearInterval(timer);
    }
  };
}

/** Heartbeats are how a cancellation reaches an activity. They cost nothing on the embedded server, but Temporal Cloud bills each. */
function heartbeatEveryMs({ info }: Context, { env }: Services): number {
  return env.TEMPORAL_ADDRESS ? clamp((info.heartbeatTimeoutMs ?? 0) / 6, 1000, 5000) : 1000;
}

/**
 * A full disk makes almost any program fail with some other message, so the disk is checked before the error is
 * believed.
 */
async function causeOf(thrown: unknown, disk: DiskWatch): Promise<unknown> {
  const isLocal = !(thrown instanceof Fault) || ['infrastructure', 'permanent'].includes(thrown.kind);
  return (isLocal && (await disk.look())) || thrown;
}

/**
 * Temporal uses one signal both for a cancelled run and for a worker that is shutting down. The first ends the
 * step; the second becomes a `handover` fault, so that another worker goes on with it.
 */
function interruption(temporal: Context): AbortSignal {
  const controller = new AbortController();
  temporal.cancellationSignal.addEventListener('abort', () => {
    const cancelled = temporal.cancellationDetails?.cancelRequested;
    controller.abort(
      cancelled ? temporal.cancellationSignal.reason : new Fault('handover', 'Its worker had to go'),
    );
  });
  return controller.signal;
}
