import { z } from 'zod';
import { withPatience } from '../../adapters/models/patience.js';
import { ProviderError } from '../../adapters/models/provider-error.js';
import { sha256 } from '../../adapters/store/keys.js';
import { modelNamed } from '../../domain/runs/lookup.js';
import { eventsOf } from '../../domain/trace/events.js';
import type { AttemptContext } from '../context.js';

const triesPerQuestion = 3;
/** No budget covers a judge, so this is all that ends a call which is never answered. */
const longestCallMs = 20 * 60_000;

export interface Question<T> {
  /** A name from the suite's models. */
  model: string;
  /** A word or two for the trace, such as `rubric`. */
  purpose: string;
  system: string;
  prompt: string;
  /** The reply's shape. Its JSON Schema is added to the system prompt. */
  schema: z.ZodType<T>;
}

/** Undefined when the judge gave nothing valid after retries. A provider's failure throws. */
export type AskJudge = <T>(question: Question<T>) => Promise<T | undefined>;

/** Asks a judge on the record. A question that the journal has already answered is not paid for again. */
export function judgeFor(
  context: Pick<AttemptContext, 'suite' | 'services' | 'journal' | 'signal' | 'progress'>,
): AskJudge {
  const { suite, services, journal, signal, progress } = context;

  async function replyTo(
    { model: name, purpose, system, prompt }: Question<unknown>,
    nth: number,
  ): Promise<string> {
    const model = modelNamed(suite, name);
    const key = sha256(JSON.stringify([name, model, purpose, system, prompt, nth]));
    const known = eventsOf(journal.events, 'judge_call').find((event) => event.key === key);
    if (known) return known.text;
    const chat = await (await import('../../adapters/models/chat.js')).openChat(model, services.env);
    const messages = [
      { role: 'system' as const, content: system },
      { role: 'user' as const, content: [{ type: 'text' as const, text: prompt }] },
    ];
    const ask = () => {
      const overdue = AbortSignal.timeout(longestCallMs);
      return chat({ messages }, AbortSignal.any([signal, overdue])).catch((error: unknown) => {
        throw overdue.aborted
          ? new ProviderError(`nothing came in ${longestCallMs / 60_000} minutes`)
          : error;
      });
    };
    const { text, tokens, usd, ms } = await withPatience(model, ask, {
      signal,
      async onSetback({ reason, wait }) {
        progress(`waiting: ${reason}`);
        await wait();
      },
    }).finally(() => progress(undefined));
    const call = { model: model.model, purpose, key, system, prompt, text, tokens, usd, ms };
    return (await journal.append({ type: 'judge_call', ...call })).text;
  }

  return async (question) => {
    const shape = JSON.stringify(z.toJSONSchema(question.schema, { io: 'input' }));
    const system = `${question.system.trimEnd()}\n\nReply with one JSON object that fits this JSON Schema, and nothing else:\n${shape}`;
    let prompt = question.prompt;
    for (let nth = 1; nth <= triesPerQuestion; nth++) {
      const text = await replyTo({ ...question, system, prompt }, nth).catch((error: unknown) => {
        if (!(error instanceof ProviderError)) throw error;
        if (error.meaning !== 'context_full') throw error.toFault(modelNamed(suite, question.model));
      });
      if (text === undefined) return undefined;
      const parsed = question.schema.safeParse(jsonIn(text));
      if (parsed.success) return parsed.data;
      prompt = `${question.prompt}\n\nAn earlier reply to this was refused:\n${z.prettifyError(parsed.error)}`;
    }
    return undefined;
  };
}

/** Models often wrap their JSON in a code fence or a sentence. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}
