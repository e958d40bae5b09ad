/** Threads from the messages of a Slack export. */
import { z } from 'zod';
import { groupBy } from '../report/group.js';
import type { Thread } from './threads.js';

const stamp = z.string().regex(/^\d{1,11}\.\d+$/, 'expected a Slack time stamp, such as "1700000000.000100"');

export const slackUser = z.object({
  id: z.string(),
  name: z.string().optional(),
  real_name: z.string().optional(),
});

export const slackMessage = z.object({
  ts: stamp,
  thread_ts: stamp.optional(),
  subtype: z.string().optional(),
  user: z.string().optional(),
  username: z.string().optional(),
  text: z.string().default(''),
  /** Where bots and forms put their words. */
  attachments: z
    .array(z.object({ text: z.string().optional(), fallback: z.string().optional() }))
    .default([]),
});

export type SlackMessage = z.infer<typeof slackMessage>;

/** A deleted message, and records of edits, which repeat a message that the export also has. */
const notSpeech = new Set(['tombstone', 'message_changed', 'message_deleted']);

/** A message with no reply is not a thread. Nor are replies whose first message the export lacks. */
export function slackThreads(
  channel: string,
  messages: SlackMessage[],
  names: Map<string, string>,
): Thread[] {
  const spoken = messages.filter(({ subtype = '' }) => !notSpeech.has(subtype));
  const once = [...new Map(spoken.map((message) => [message.ts, message])).values()];
  const said = ({ ts, user = '', username, text, attachments }: SlackMessage) => ({
    author: names.get(user) ?? username ?? (user || 'someone'),
    at: new Date(Number(ts) * 1000).toISOString(),
    text: plainText([text, ...attachments.map((each) => each.text ?? each.fallback ?? '')].join('\n'), names),
  });
  return [...groupBy(once, ({ ts, thread_ts }) => thread_ts ?? ts)].flatMap(([root, group]) => {
    const [first, ...replies] = group.sort((a, b) => Number(a.ts) - Number(b.ts));
    if (first?.ts !== root || replies.length === 0) return [];
    return { id: `${channel}/${root}`, messages: [said(first), ...replies.map(said)] };
  });
}

/** Slack writes mentions and links in angle brackets, and escapes three characters. */
function plainText(text: string, names: Map<string, string>): string {
  return text
    .replace(/<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>/g, (_, sigil: string, target: string, label?: string) => {
      if (!sigil) return label && !target.endsWith(label) ? `${label} (${target})` : (label ?? target);
      return `${sigil.replace('!', '@')}${names.get(target) ?? (label?.replace(/^@/, '') || target)}`;
    })
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim();
}
