import { setTimeout as sleep } from 'node:timers/promises';
import type { Tool } from '../../../activities/attempt/tool.js';
import type { StepContext } from '../../../activities/context.js';
import type { Journal } from '../../../adapters/store/journal.js';
import { latestMs } from '../schema/moment.js';
import { openSources } from './sources/open-sources.js';
import type { Asking, Sources } from './sources/source.js';
import { sourceTools } from './tools.js';

export interface Reached {
  sources: Sources;
  asking: Asking;
  tools: Tool[];
}

/** The suite's sources as they stood when a report came in. One that is down throws before a model is paid. */
export async function reachSources(
  reportedAt: string | undefined,
  context: StepContext & { journal?: Journal },
): Promise<Reached> {
  const { suite, services, signal, journal, progress } = context;
  const sources = await openSources(suite, services);
  const asking: Asking = {
    signal,
    asOf: reportedAt ? latestMs(reportedAt) : undefined,
    async wait(ms, reason) {
      await journal?.append({ type: 'wait', reason, ms });
      progress(`waiting: ${reason}`);
      const waiting = () => sleep(ms, undefined, { signal }).catch(() => signal.throwIfAborted());
      await (journal?.clock?.off(waiting) ?? waiting());
      progress(undefined);
    },
  };
  await pingSources(sources, asking, trustedForMs);
  return { sources, asking, tools: sourceTools(sources, asking) };
}

/** How long a successful ping is trusted, since hosts count pings against their rate limits. */
const trustedForMs = 30_000;
const lastAnswered = new WeakMap<object, number>();

export async function pingSources(sources: Sources, asking: Asking, unlessWithinMs = 0): Promise<void> {
  for (const source of Object.values<Sources[keyof Sources]>({ ...sources })) {
    if (!source || Date.now() - (lastAnswered.get(source) ?? 0) < unlessWithinMs) continue;
    if ('ping' in source) await source.ping?.(asking);
    lastAnswered.set(source, Date.now());
  }
}
