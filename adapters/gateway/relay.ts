import type { ServerResponse } from 'node:http';
import type { EventSourceMessage } from 'eventsource-parser';
import type { Call, Dialect } from '../../domain/gateway/dialect.js';
import { lengthOf } from '../../domain/gateway/draft.js';
import type { Stop } from '../../domain/trace/events.js';
import type { ModelCall } from '../models/model-call.js';

export interface RelayOptions {
  dialect: Dialect;
  /** The call as the agent made it. */
  asked: Call;
  /** The budget that forbids a reply with this many tool calls, if any. */
  toolStop(count: number): Stop | undefined;
}

/**
 * Passes one reply on as it arrives. A stream's opening events wait for the model's first output, so that a
 * call which fails before then can be made again unseen. Its end is held back until `release`, so that it
 * can be journalled first. It reads on if the agent hangs up, because the bill comes last.
 */
export class Relay {
  /** Set where the reply has more tool calls than the agent may make. Those are held back too. */
  stop: Stop | undefined;
  /** The event in which a stream reported its failure. */
  failureEvent: string | undefined;
  #held = '';
  #toolCalls = 0;

  constructor(
    readonly call: ModelCall,
    private readonly response: ServerResponse,
    private readonly options: RelayOptions,
  ) {}

  /** Throws a ProviderError unless the reply came whole. */
  async read(signal: AbortSignal, timeoutMs: number): Promise<void> {
    const whole = await this.call.read({
      signal,
      timeoutMs,
      onEvent: (event, value, failed) => this.#take(event, value, failed),
      // Sending a keep-alive would rule out trying again unseen, so it waits until the reply has begun.
      onComment: (comment) => this.response.headersSent && this.response.write(`: ${comment}\n\n`),
    });
    this.#held += whole;
    this.#checkToolCalls();
  }

  release(last = ''): void {
    this.#begin().end(this.#held + last);
  }

  #take({ event, data }: EventSourceMessage, value: unknown, failed: boolean): void {
    const { dialect, asked } = this.options;
    const { draft } = this.call;
    const text = `${event ? `event: ${event}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
    if (failed) this.failureEvent = text;
    if (failed || dialect.isOurs?.(value, asked)) return;
    this.#checkToolCalls();
    this.#held += text;
    if (lengthOf(draft) === 0 || draft.ending !== undefined || this.stop) return;
    this.#begin().write(this.#held);
    this.#held = '';
  }

  #checkToolCalls(): void {
    const { size } = this.call.draft.toolCalls;
    if (size > this.#toolCalls) this.stop ??= this.options.toolStop(size);
    this.#toolCalls = size;
  }

  #begin(): ServerResponse {
    const { response, call } = this;
    return response.headersSent ? response : response.writeHead(200, { 'content-type': call.contentType });
  }
}
