import { z } from 'zod';
import { id } from '../../../domain/suite/fields.js';
import type { TriageCase } from './case.js';
import { earliestMs, latestMs, moment } from './moment.js';

const message = z.object({
  author: z.string(),
  at: z.string(),
  text: z.string(),
  editedAt: z.string().optional(),
});

/** A past conversation. Its first message is the report, and its messages are in order of time. */
const thread = z.object({
  id: z.string(),
  url: z.string().optional(),
  messages: z.tuple([message], message),
});

const writtenMessage = z.object({
  author: z.string().default('someone'),
  at: moment,
  text: z
    .string()
    .nullish()
    .transform((text) => text?.normalize() ?? ''),
});

/** A line of a JSONL file of threads. */
export const writtenThread = thread.extend({
  id,
  messages: z
    .tuple([writtenMessage], writtenMessage)
    .transform((messages) => messages.sort((a, b) => earliestMs(a.at) - earliestMs(b.at))),
});

export const threadList = z.array(thread);

export type Thread = z.infer<typeof thread>;

export function threadText({ messages }: Thread): string {
  return messages.map(({ author, at, text }) => `${at} ${author}: ${text}`).join('\n');
}

/** A Slack link spells the time stamp `1700000000.000100` as `p1700000000000100`. */
function slackStamps(link: string): string[] {
  return [...link.matchAll(/(?<!\d)(\d{9,10})\.?(\d{6})(?!\d)/g)].map(
    ([, seconds, micros]) => `${seconds}.${micros}`,
  );
}

/** Whether a card's `resolution` names this thread: by its id, a path or link that ends in it, or its URL. */
export function resolves({ id, url }: Thread, resolution: string | undefined): boolean {
  if (!resolution) return false;
  const [path = ''] = resolution.split(/[?#]/);
  const stamps = slackStamps(`${id} ${url}`);
  const endsIn = (whole: string, part: string) => `/${whole}/`.replace(/\/\/$/, '/').endsWith(`/${part}/`);
  return (
    [id, url].includes(resolution) ||
    path === url ||
    endsIn(path, id) ||
    endsIn(id, path) ||
    slackStamps(resolution).some((stamp) => stamps.includes(stamp))
  );
}

/**
 * When the card was reported: by its own word, or else when the thread that resolved it began. That thread
 * also gives the hour of a bare day, the rest of which may hold the answer.
 */
export function reportTime(card: TriageCase, threads: readonly Thread[]): string | undefined {
  if (card.reportedAt?.includes('T')) return card.reportedAt;
  const began = threads.find((past) => resolves(past, card.resolution))?.messages[0].at;
  return began?.startsWith(card.reportedAt ?? '') ? began : card.reportedAt;
}

/**
 * Whether the report was edited after the first reply. People edit a report to say how it ended, and an export
 * keeps only the last wording.
 */
export function isRetold({ messages: [report, reply] }: Thread): boolean {
  return Boolean(report.editedAt && reply && earliestMs(report.editedAt) > earliestMs(reply.at));
}

/** Whether the team could have had the whole thread when the report came in. Never so for an undated card. */
export function isPrecedent(past: Thread, card: TriageCase): boolean {
  if (!card.reportedAt || resolves(past, card.resolution)) return false;
  const reported = earliestMs(card.reportedAt);
  return past.messages.every(({ at, editedAt }) => latestMs(editedAt ?? at) < reported);
}
