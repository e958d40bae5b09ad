/** From the mining model's last words to a card, or to the reason why there is none. */
import { z } from 'zod';
import { embeddedJson } from '../../../../domain/json.js';
import { expectedEvidence, type WrittenCard } from '../../schema/case.js';
import type { Thread } from '../../schema/threads.js';
import { type Verdict, writtenVerdict } from '../../schema/verdict.js';
import { occursIn } from '../observations.js';
import type { Rejection } from './job.js';

const { text, source, table, query, contains } = expectedEvidence.shape;

/** Each piece names its look-up, so that code can check it now, and `validate` later. */
const checkable = z
  .object({ text, source: source.unwrap(), table, query: query.unwrap(), contains: contains.unwrap() })
  .transform((item) => ({ ...item, table: item.source === 'database' ? item.table : undefined }));

const draftOf = (verdicts: Verdict[]) =>
  z.discriminatedUnion('confirmed', [
    z.object({ confirmed: z.literal(false), reason: z.string() }),
    z.object({
      confirmed: z.literal(true),
      confirmation: z.string().trim().min(1),
      verdict: writtenVerdict(verdicts),
      evidence: z.array(checkable).default([]),
      notes: z.string().nullish(),
    }),
  ]);

const draftIn = (reply: string, verdicts: Verdict[]) =>
  draftOf(verdicts).safeParse(embeddedJson(reply, 'confirmed'));

/** What is wrong with the shape of a reply, if anything is. */
export function misfitOf(reply: string, verdicts: Verdict[]): string | undefined {
  const { error } = draftIn(reply, verdicts);
  return error && z.prettifyError(error);
}

/** The report is the thread's first message as it was typed: a model's retelling could give the answer away. */
export function cardFrom(
  reply: string,
  thread: Thread,
  verdicts: Verdict[],
  signed: Pick<WrittenCard, 'id' | 'author'>,
): WrittenCard | Rejection {
  const rejected = (reason: Rejection['reason'], detail: string) => ({ thread: thread.id, reason, detail });
  const { data, error } = draftIn(reply, verdicts);
  if (!data) return rejected('no_card', `The model's reply is not a card: ${z.prettifyError(error)}`);
  if (!data.confirmed) return rejected('unconfirmed', data.reason);
  const [report, ...replies] = thread.messages;
  if (!replies.some((message) => occursIn(message.text, data.confirmation))) {
    return rejected('unconfirmed', `No reply says what the model quotes: "${data.confirmation}"`);
  }
  if (data.verdict !== 'unknown' && data.evidence.length === 0) {
    return rejected('no_evidence', 'The model found nothing in the sources that shows the cause');
  }
  return {
    id: signed.id,
    report: report.text.trim(),
    reported_at: report.at,
    expected_verdict: data.verdict,
    expected_evidence: data.evidence,
    resolution: thread.url ?? thread.id,
    notes: [`Confirmed: "${data.confirmation}"`, data.notes].filter(Boolean).join('\n'),
    author: signed.author,
  };
}
