/** Threads from the messages of a Slack export. */
import { z } from 'zod';
import { groupBy } from '../../../domain/report/group.js';
import type { Thread } from '../schema/threads.js';

const stamp = z.string().regex(/^\d{1,11}\.\d+$/, 'expected a Slack time stamp, such as "1700000000.000100"');

const words = z.string().nullish();

export const slackUser = z.object({ id: z.string(), name: words, real_name: words });

/** A block, or one of its fields. Blocks with no words of this shape, such as images, say nothing. */
const worded = z.object({ text: z.string() });
const block = z.object({ text: worded.optional(), fields: z.array(worded).optional() }).catch({});

const attachment = z.object({
  title: words,
  text: words,
  fallback: words,
  fields: z.array(z.object({ title: words, value: z.coerce.string() })).nullish(),
});

export const slackMessage = z.object({
  ts: stamp,
  thread_ts: stamp.nullish(),
  edited: z.object({ ts: stamp }).nullish(),
  subtype: words,
  user: words,
  username: words,
  /** Guests from other workspaces are named here, and not in users.json. */
  user_profile: z.object({ real_name: words }).nullish(),
  text: words,
  /** Where bots and forms put their words. */
  blocks: z.array(block).nullish(),
  attachments: z.array(attachment).nullish(),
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
  const spoken = messages.filter(({ subtype }) => !notSpeech.has(subtype ?? ''));
  const once = [...new Map(spoken.map((message) => [message.ts, message])).values()];
  const said = (message: SlackMessage) => ({
    author:
      names.get(message.user ?? '') ||
      message.user_profile?.real_name ||
      message.username ||
      message.user ||
      'someone',
    at: timeOf(message),
    text: plainText(wordsOf(message), names),
    ...(message.edited && { editedAt: timeOf(message.edited) }),
  });
  return [...groupBy(once, ({ ts, thread_ts }) => thread_ts ?? ts)].flatMap(([root, group]) => {
    const [first, ...replies] = group.sort((a, b) => Number(a.ts) - Number(b.ts));
    if (first?.ts !== root || replies.length === 0) return [];
    return { id: `${channel}/${root}`, messages: [said(first), ...replies.map(said)] };
  });
}

const timeOf = ({ ts }: { ts: string }) => new Date(Number(ts) * 1000).toISOString();

function wordsOf({ text, blocks, attachments }: SlackMessage): string {
  const inBlocks = (blocks ?? []).flatMap((each) =>
    [each.text, ...(each.fields ?? [])].map((part) => part?.text),
  );
  const attached = (attachments ?? []).flatMap(({ title, text, fields, fallback }) => {
    const parts = [title, text, ...(fields ?? []).map((field) => `${field.title ?? ''}: ${field.value}`)];
    return parts.some(Boolean) ? parts : fallback;
  });
  // Beside blocks, `text` may repeat them.
  return [text, ...inBlocks.filter((part) => part && !text?.includes(part)), ...attached]
    .filter(Boolean)
    .join('\n');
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
