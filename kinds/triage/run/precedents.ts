import { LRUCache } from 'lru-cache';
import type { AttemptContext, StepContext } from '../../../activities/context.js';
import { documentRanker } from '../../../domain/search/rank-documents.js';
import type { TriageCase } from '../schema/case.js';
import { promptOptionsOf } from '../schema/settings.js';
import { isPrecedent, type Thread, threadList } from '../schema/threads.js';
import { threadsKey } from './sources/frozen-keys.js';

type Context = Pick<StepContext, 'suite' | 'services'>;

interface Archive {
  threads: Thread[];
  rank(query: string): { document: Thread }[];
}

/** Years of chat take seconds to index, so a process does it once, and each card filters the ranking. */
const archives = new LRUCache<string, Archive, Context>({
  max: 4,
  async fetchMethod(hash, _stale, { context }) {
    const threads = await context.services.blobs.json(hash, threadList);
    return {
      threads,
      rank: documentRanker(threads, ({ messages }) => messages.map(({ text }) => text).join('\n')),
    };
  },
});

async function archiveOf(context: Context): Promise<Archive | undefined> {
  const hash = context.suite.files[threadsKey];
  return hash ? archives.fetch(hash, { context }) : undefined;
}

export async function pastThreads(context: Context): Promise<Thread[]> {
  return (await archiveOf(context))?.threads ?? [];
}

export async function nearestThreads(card: TriageCase, context: Context): Promise<Thread[]> {
  const ranked = (await archiveOf(context))?.rank(card.report.normalize()) ?? [];
  return ranked
    .map(({ document }) => document)
    .filter((past) => isPrecedent(past, card))
    .slice(0, context.suite.threads?.nearest);
}

/** Undefined where the variant shows none, or the card has no date to tell earlier threads from later. */
export async function shownThreads(card: TriageCase, context: AttemptContext): Promise<Thread[] | undefined> {
  return promptOptionsOf(context.variant).precedents && card.reportedAt
    ? nearestThreads(card, context)
    : undefined;
}
