import type { ServerResponse } from 'node:http';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import type { Call, Dialect } from '../../domain/gateway/dialect.js';
import { type Draft, emptyDraft, parsedOrText } from '../../domain/gateway/draft.js';
import type { Stop } from '../../domain/trace/events.js';
import { ProviderError } from '../models/provider-error.js';
import { asProviderError } from './upstream.js';

const error = z.object({ message: z.string(), code: z.unknown().optional(), type: z.string().nullish() });

/** The places where providers report a failure after they have answered 200. */
const failure = z.union([
  z.object({ error }).transform((event) => event.error),
  z.object({ response: z.object({ error }) }).transform((event) => event.response.error),
  error.extend({ type: z.literal('error') }),
]);

export interface RelayOptions {
  dialect: Dialect;
  /** The call as the agent made it. */
  call: Call;
  /** The budget that forbids a reply with this many tool calls, if any. */
  toolStop(count: number): Stop | undefined;
}

/**
 * Passes one reply on as it arrives, and reads it on the way. Its end is held back until `release`,
 * so that it can be journalled first. It reads on if the agent hangs up, because the bill comes last.
 */
export class Relay {
  readonly draft: Draft = emptyDraft();
  /** Set where the reply has more tool calls than the agent may make. Those are held back too. */
  stop: Stop | undefined;
  #contentType = 'application/json';
  #held = '';

  constructor(
    private readonly response: ServerResponse,
    private readonly options: RelayOptions,
  ) {}

  /** Throws a ProviderError unless the reply came whole. */
  async read({ headers, body }: Dispatcher.ResponseData): Promise<void> {
    this.#contentType = String(headers['content-type'] ?? this.#contentType);
    try {
      if (this.#contentType.includes('text/event-stream')) await this.#readStream(body);
      else this.#readWhole(await body.text());
    } catch (error) {
      throw asProviderError(error);
    }
    if (this.draft.ending === undefined) throw new ProviderError('the reply stopped short of its end');
  }

  release(): void {
    this.#begin().end(this.#held);
  }

  #readWhole(text: string): void {
    const reply = parsedOrText(text);
    if (typeof reply === 'string') throw new ProviderError(`the reply is not JSON: ${text}`);
    throwIfFailure(reply);
    this.options.dialect.takeWhole(this.draft, reply);
    this.#checkToolCalls(0);
    this.#held = text;
  }

  async #readStream(body: AsyncIterable<Uint8Array>): Promise<void> {
    const decoder = new TextDecoder();
    const parser = createParser({
      onEvent: (event) => this.#take(event),
      // Sending a keep-alive would rule out trying again unseen, so it waits until the reply has begun.
      onComment: (comment) => this.response.headersSent && this.response.write(`: ${comment}\n\n`),
    });
    for await (const chunk of body) parser.feed(decoder.decode(chunk, { stream: true }));
    parser.feed('\n\n');
  }

  #take({ event, data }: EventSourceMessage): void {
    const { dialect, call } = this.options;
    const value = parsedOrText(data);
    const toolCalls = this.draft.toolCalls.size;
    throwIfFailure(value);
    dialect.takeEvent(this.draft, value);
    this.#checkToolCalls(toolCalls);
    if (dialect.isOurs?.(value, call)) return;
    const text = `${event ? `event: ${event}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
    if (this.draft.ending !== undefined || this.stop) this.#held += text;
    else this.#begin().write(text);
  }

  #checkToolCalls(before: number): void {
    const { size } = this.draft.toolCalls;
    if (size > before) this.stop ??= this.options.toolStop(size);
  }

  #begin(): ServerResponse {
    const { response } = this;
    return response.headersSent ? response : response.writeHead(200, { 'content-type': this.#contentType });
  }
}

function throwIfFailure(value: unknown): void {
  const said = failure.safeParse(value).data;
  if (!said) return;
  const { code, type, message } = said;
  const byKind = /context_length|invalid_(request|prompt)/.test(`${code} ${type}`) ? 400 : undefined;
  const status = typeof code === 'number' && code >= 400 && code < 600 ? code : byKind;
  throw new ProviderError([code ?? type, message].filter(Boolean).join(': '), status);
}
