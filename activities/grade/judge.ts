import { z } from 'zod';
import type { Reply } from '../../adapters/models/model-call.js';
import { ProviderError } from '../../adapters/models/provider-error.js';
import { withRetries } from '../../adapters/models/retries.js';
import { sha256 } from '../../adapters/store/keys.js';
import { embeddedJson } from '../../domain/json.js';
import { modelNamed } from '../../domain/runs/lookup.js';
import { toMs } from '../../domain/suite/fields.js';
import { type EventOf, eventsOf, survivingEvents } from '../../domain/trace/events.js';
import { unfinishedReplies } from '../../domain/trace/unfinished.js';
import type { AskJudge, AttemptContext, Question } from '../context.js';

const triesPerQuestion = 3;
/** No budget covers a judge, so a timeout is all that ends a call which is never answered. */
const defaultTimeout = '20m';

/** Asks a judge on the record. A question that the journal has already answered is not paid for again. */
export function judgeFor(
  context: Pick<AttemptContext, 'suite' | 'services' | 'journal' | 'signal' | 'progress'>,
): AskJudge {
  const { suite, services, journal, signal, progress } = context;

  async function replyTo(
    { model: name, purpose, system, prompt }: Question<unknown>,
    nth: number,
  ): Promise<EventOf<'judge_call'>> {
    const model = modelNamed(suite, name);
    const key = sha256(JSON.stringify([name, model, purpose, system, prompt, nth]));
    const known = eventsOf(journal.events, 'judge_call').find(
      (event) => event.key === key && !event.interrupted,
    );
    if (known) return known;
    const chat = await (await import('../../adapters/models/chat.js')).openChat(model, services.env);
    const { unsaid } = await import('../../adapters/models/model-call.js');
    const messages = [
      { role: 'system' as const, content: system },
      { role: 'user' as const, content: [{ type: 'text' as const, text: prompt }] },
    ];
    const record = ({ reasoning: _, toolCalls: _calls, message: _message, ...call }: Reply) =>
      journal.append({ type: 'judge_call', ...call, purpose, key, system, prompt });
    const options = { signal, timeoutMs: toMs(model.timeout ?? defaultTimeout), onInterrupted: record };
    const { reply, notes } = await withRetries(model, () => chat({ messages }, options), {
      signal,
      async onRetry({ reason, wait }) {
        progress(`waiting: ${reason}`);
        await wait();
      },
    }).finally(() => progress(undefined));
    const event = await record(reply);
    for (const note of unsaid(notes, survivingEvents(journal.events))) await journal.append(note);
    return event;
  }

  return async (question) => {
    const shape = z.toJSONSchema(question.schema, { io: 'input' });
    const system = `${question.system.trimEnd()}\n\nReply with one JSON object that fits this JSON Schema, and nothing else:\n${JSON.stringify(shape)}`;
    let prompt = question.prompt;
    for (let nth = 1; nth <= triesPerQuestion; nth++) {
      const reply = await replyTo({ ...question, system, prompt }, nth).catch((error: unknown) => {
        if (!(error instanceof ProviderError)) throw error;
        if (error.meaning !== 'context_full') throw error.toFault(modelNamed(suite, question.model));
      });
      if (!reply) return undefined;
      // JSON in a reply that was cut may be a draft, and not the verdict.
      const unfinished = unfinishedReplies.get(reply.finishReason);
      const parsed = question.schema.safeParse(
        embeddedJson(reply.text, ...Object.keys(shape.properties ?? {})),
      );
      if (parsed.success && !unfinished) return parsed.data;
      const why = unfinished ? `It ${unfinished.what}.` : parsed.error && z.prettifyError(parsed.error);
      prompt = `${question.prompt}\n\nAn earlier reply to this was refused:\n${why}`;
    }
    return undefined;
  };
}
