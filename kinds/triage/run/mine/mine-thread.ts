import { LRUCache } from 'lru-cache';
import type { ActivityContext, AttemptContext } from '../../../../activities/context.js';
import { Journal, readTrace } from '../../../../adapters/store/journal.js';
import { keys, sha256 } from '../../../../adapters/store/keys.js';
import { sideJournals } from '../../../../adapters/store/side-journals.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { modelNamed } from '../../../../domain/runs/lookup.js';
import { Redactor } from '../../../../domain/trace/redactor.js';
import { totalsOf } from '../../../../domain/trace/totals.js';
import type { TriageCase } from '../../schema/case.js';
import type { Thread } from '../../schema/threads.js';
import { verdictsOf } from '../../schema/verdict.js';
import { pastThreads } from '../precedents.js';
import { checkCard } from './check-card.js';
import { cardFrom } from './draft.js';
import { draftCard, minerOf } from './draft-card.js';
import { type MiningJob, type MiningOutcome, miningJob } from './job.js';
import { putOutcome } from './stored.js';

const jobs = new LRUCache<string, MiningJob, ActivityContext>({
  max: 4,
  fetchMethod: (hash, _stale, { context }) => context.services.blobs.json(hash, miningJob),
});

/** The model's draft is paid for once. Its evidence is checked against the sources every time. */
export function mineThread(base: ActivityContext, hash: string, at: number): Promise<number> {
  return settle(base, hash, at, resultOf);
}

export function recordMiningError(
  base: ActivityContext,
  hash: string,
  at: number,
  detail: string,
): Promise<number> {
  return settle(base, hash, at, async ({ id }) => ({ thread: id, reason: 'error', detail }));
}

/** Stores what became of a thread, and gives the dollars that this job has spent on it. */
async function settle(
  base: ActivityContext,
  hash: string,
  at: number,
  work: typeof resultOf,
): Promise<number> {
  const { services } = base;
  const { id, createdAt, suite, model, threads, cards } = await jobs.forceFetch(hash, { context: base });
  const redactor = new Redactor(services.env, suite);
  base.redactWith(redactor);
  const found = (await pastThreads({ services, suite })).find((past) => past.id === threads[at]);
  if (!found) throw new Fault('permanent', `The store has lost the thread ${threads[at]}`);
  const messages = found.messages.map((message) => ({ ...message, text: redactor.text(message.text) }));
  const thread = { ...found, messages } as Thread;

  const variant = minerOf(model);
  const ref = { runId: id, case: sha256(JSON.stringify(thread)), variant: variant.id, attempt: 1 };
  const journals = await sideJournals(services, keys.mining);
  const journal = await Journal.open(journals, ref, redactor, base.signal);
  const result = await work(thread, cards, { ...base, suite, ref, variant, journal });
  // Read from the store, so that the cap counts a bill that an earlier try has left since this one began.
  const events = await readTrace(journals, ref);
  await putOutcome(services.store, hash, at, {
    format: 1,
    result,
    usage: totalsOf(events).agent,
    journal: ref,
  });
  return totalsOf(events.filter((event) => event.at >= createdAt)).agent.usd ?? 0;
}

async function resultOf(
  thread: Thread,
  existing: TriageCase[],
  context: AttemptContext,
): Promise<MiningOutcome['result']> {
  const { suite, variant } = context;
  const { answer, stop } = await draftCard(thread, context);
  if (stop.reason !== 'answered') {
    return {
      thread: thread.id,
      reason: 'no_card',
      detail: `The model stopped: ${stop.detail ?? stop.reason}`,
    };
  }
  const { provider, model } = modelNamed(suite, variant.model);
  const card = cardFrom(answer, thread, verdictsOf(context.suite), {
    id: `mined-${sha256(thread.id).slice(0, 10)}`,
    author: `${provider}/${model}`,
  });
  if ('reason' in card) return card;
  return checkCard(thread.id, card, existing, context);
}
