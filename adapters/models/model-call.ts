import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Json, ReplyFormat } from '../../domain/gateway/dialect.js';
import {
  type Draft,
  emptyDraft,
  finishReasonOf,
  lengthOf,
  parsedOrText,
  toolCallsOf,
} from '../../domain/gateway/draft.js';
import { tokensOf } from '../../domain/gateway/usage.js';
import type { NewEvent, TraceEvent } from '../../domain/trace/events.js';
import { unfinishedReplies } from '../../domain/trace/unfinished.js';
import { asProviderError, type Connection, type Outgoing, readUpTo } from './connection.js';
import { priceOf } from './prices.js';
import { failureIn, ProviderError } from './provider-error.js';

export type Reply = Omit<Extract<NewEvent, { type: 'model_call' }>, 'type'>;
export type Note = Extract<NewEvent, { type: 'note' }>;

/** Several times the 128,000 tokens of the longest replies. */
const maxReplyBytes = 4 * 2 ** 20;
/** A stream wraps each token in an event of a few hundred bytes. */
const maxStreamBytes = 32 * maxReplyBytes;
/** How much of an interrupted reply the trace keeps. */
const keptCharacters = 10_000;

/** The parts of a request that hold the conversation and the tools. The rest are its settings. */
const notSettings =
  /^(messages|input|contents|system|instructions|system_?instruction|tools|toolConfig|metadata)$/i;

export interface Reading {
  signal: AbortSignal;
  /** The call is an outage once this long has passed with no new part of a reply. Keep-alives are none. */
  timeoutMs?: number;
  /** Told of each event of a stream once it is in the draft, and of one that reports a failure. */
  onEvent?(event: EventSourceMessage, value: unknown, failed: boolean): void;
  onComment?(comment: string): void;
}

/** One request to a model, and the one reading of its reply: whether it failed, why it ended, what it cost. */
export class ModelCall {
  readonly draft: Draft = emptyDraft();
  contentType = 'application/json';
  readonly #started = performance.now();
  /** Whether a reply that is not streamed has begun to arrive, and has not been read. */
  #isArriving = false;
  /** Whether we stopped waiting for it: on a cancel, at the end of the agent's time, or after the timeout. */
  #wasGivenUp = false;

  constructor(
    private readonly connection: Connection,
    private readonly format: ReplyFormat,
    private readonly request: Outgoing,
  ) {}

  /** Whether the model did work, which is billed even if the call then fails. */
  get began(): boolean {
    return this.#isArriving || lengthOf(this.draft) > 0 || this.draft.tokens !== undefined;
  }

  /** Whether a call that failed belongs in the journal. A provider may finish and bill one that we gave up. */
  get mayBeBilled(): boolean {
    return this.began || this.#wasGivenUp;
  }

  /** Resolves with the body, or with nothing for a stream. Throws a ProviderError unless the reply came whole. */
  async read(reading: Reading): Promise<string> {
    const { timeoutMs } = reading;
    const silence = new AbortController();
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => silence.abort(), timeoutMs);
    const signal = AbortSignal.any([reading.signal, silence.signal]);
    const isSent = !signal.aborted;
    try {
      const { contentType, body } = await this.connection.post(this.request, signal);
      this.contentType = contentType;
      if (!contentType.includes('text/event-stream')) return await this.#readWhole(body);
      await this.#readStream(body, reading, () => timer?.refresh());
      return '';
    } catch (cause) {
      this.#wasGivenUp = isSent && signal.aborted;
      const error = silence.signal.aborted
        ? new ProviderError(`nothing came for ${Number(timeoutMs) / 1000} s`, { meaning: 'silence' })
        : asProviderError(cause);
      this.draft.ending = error.meaning === 'malformed_call' ? 'malformed' : undefined;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** The call as the journal keeps it, whether or not its reply came whole. */
  reply(): Reply {
    const { draft, request } = this;
    const { model } = this.connection;
    const interrupted = draft.ending === undefined;
    const kept = (text: string) => (interrupted ? text.slice(0, keptCharacters) : text);
    const { tokens, estimated } = tokensOf(draft, request.body);
    return {
      model: model.model,
      text: kept(draft.text),
      reasoning: kept(draft.reasoning) || undefined,
      toolCalls: interrupted ? [] : toolCallsOf(draft),
      finishReason: finishReasonOf(draft),
      tokens,
      usd: priceOf(model, tokens, draft.hourCacheWrite),
      ...(estimated && { estimated }),
      ...(interrupted && { interrupted }),
      ...(interrupted && !this.began && { unanswered: true }),
      sent: settingsIn(request.body),
      ms: Math.round(performance.now() - this.#started),
    };
  }

  /** What the reader of the trace, or with `caveat` of the report, should know of this reply. */
  notes(): Note[] {
    const { draft } = this;
    const { model } = this.connection.model;
    const unfinished = unfinishedReplies.get(finishReasonOf(draft));
    const notes: Note[] = [];
    if (unfinished)
      notes.push({ type: 'note', text: `A reply of ${model} ${unfinished.what}.`, caveat: true });
    if (draft.badUsage) {
      const text = `${model} reported usage that cannot be right, so it is estimated: ${draft.badUsage}`;
      notes.push({ type: 'note', text });
    }
    return notes;
  }

  async #readWhole(body: AsyncIterable<Uint8Array>): Promise<string> {
    const { text, isWhole } = await readUpTo(this.#watched(body), maxReplyBytes);
    if (!isWhole) throw tooLarge();
    this.#isArriving = false;
    const value = parsedOrText(text);
    this.#take(text, value, () => this.format.takeWhole(this.draft, value));
    if (this.draft.ending === undefined) throw this.#unreadable(text);
    return text;
  }

  /** Routers send blank space to keep a connection open, so only the start of JSON begins a reply. */
  async *#watched(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of body) {
      this.#isArriving ||= chunk.includes('{'.charCodeAt(0));
      yield chunk;
    }
  }

  async #readStream(
    body: AsyncIterable<Uint8Array>,
    reading: Reading,
    onProgress: () => void,
  ): Promise<void> {
    const { draft, format } = this;
    const decoder = new TextDecoder();
    let start = '';
    const parser = createParser({
      onComment: reading.onComment,
      onEvent: (event) => {
        if (!event.data) return;
        const value = parsedOrText(event.data);
        const before = lengthOf(draft);
        let mended: unknown;
        try {
          this.#take(event.data, value, () => {
            mended = format.takeEvent(draft, value);
          });
        } catch (error) {
          reading.onEvent?.(event, value, true);
          throw error;
        }
        if (lengthOf(draft) > maxReplyBytes) throw tooLarge();
        if (lengthOf(draft) > before) onProgress();
        reading.onEvent?.(mended ? { ...event, data: JSON.stringify(mended) } : event, value, false);
      },
    });
    let bytes = 0;
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > maxStreamBytes) throw tooLarge();
      const text = decoder.decode(chunk, { stream: true });
      if (start.length < maxReplyBytes && !this.began) start += text;
      parser.feed(text);
    }
    parser.feed('\n\n');
    if (draft.ending !== undefined) return;
    if (this.began) throw new ProviderError('the reply stopped short of its end');
    // Some servers send a bare error under a stream's content type.
    throw failureIn(parsedOrText(start)) ?? this.#unreadable(start);
  }

  /** A reply that reports a failure is still read, for the tokens that it may have been billed. */
  #take(text: string, value: unknown, take: () => void): void {
    const failure = failureIn(value) && failureIn(parsedOrText(this.connection.withoutSecrets(text)));
    try {
      take();
    } catch {
      throw failure ?? this.#unreadable(text);
    }
    if (failure) throw failure;
  }

  #unreadable(text: string): ProviderError {
    const said = this.connection.withoutSecrets(text.trim()) || '(an empty body)';
    return new ProviderError(`what came is no model's reply: ${said}`, { meaning: 'outage' });
  }
}

function tooLarge(): ProviderError {
  const said = `its reply is over the limit of ${maxReplyBytes / 2 ** 20} MiB. Set maxOutputTokens`;
  return new ProviderError(said, { meaning: 'too_large' });
}

function settingsIn(body: Json): Json {
  const settings = Object.entries(body).filter(([name]) => !notSettings.test(name));
  const isShort = (setting: unknown) => JSON.stringify(setting).length <= 1000;
  return Object.fromEntries(settings.filter(isShort).slice(0, 40));
}

/** The notes that the trace does not have yet, so that each is said once in an attempt. */
export function unsaid(notes: Note[], trace: readonly TraceEvent[]): Note[] {
  return notes.filter(({ text }) => !trace.some((event) => event.type === 'note' && event.text === text));
}
