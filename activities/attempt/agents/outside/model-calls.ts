import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { Relay } from '../../../../adapters/gateway/relay.js';
import { type Exchange, Refusal, sendJson } from '../../../../adapters/gateway/server.js';
import { Declined, headersFor, NotServed, type Post, post } from '../../../../adapters/gateway/upstream.js';
import { apiKeyOf } from '../../../../adapters/models/api-key.js';
import { ProviderError } from '../../../../adapters/models/provider-error.js';
import type { Asked, Call, Dialect } from '../../../../domain/gateway/dialect.js';
import { type Draft, toolCallsOf } from '../../../../domain/gateway/draft.js';
import { errorBody } from '../../../../domain/gateway/route.js';
import type { Transcript } from '../../../../domain/gateway/transcript.js';
import { messageOf } from '../../../../domain/problems.js';
import { baseUrlOf, type Model } from '../../../../domain/suite/model.js';
import type { NewEvent } from '../../../../domain/trace/events.js';
import type { AgentContext } from '../agent.js';
import { modelCallEvent } from './model-call-event.js';
import { Turns } from './turns.js';
import type { Watch } from './watch.js';

const maxBreaksInARow = 5;
const usageUnknown = 'Some model calls ended with no count of their tokens, so tokens and cost are too low.';

/** Passes an agent's calls to the variant's model, within the budgets and on the record. */
export class ModelCalls {
  readonly turns: Turns;
  /** The provider's last failure, until a later call's reply reaches the agent. */
  setback: ProviderError | undefined;
  readonly #key: string | undefined;
  #breaks = 0;
  /** Results on their way to the journal, from which the budget of tool calls is counted. */
  #unstoredResults = 0;

  constructor(
    readonly model: Model,
    private readonly context: AgentContext,
    private readonly watch: Watch,
    private readonly transcript: Transcript,
  ) {
    const { services, meter } = context;
    this.#key = apiKeyOf(model, services.env);
    // An attempt holds one slot of its model's limit. And a call's cost is known only once it ends.
    const oneAtATime = Boolean(model.concurrency ?? meter.budget.tokens ?? meter.budget.usd);
    this.turns = new Turns('model', oneAtATime, meter, watch);
  }

  async generate(exchange: Exchange, dialect: Dialect, path: string): Promise<void> {
    const call = { path, body: await exchange.json() };
    const { conversation } = await this.#read(dialect, call);
    for (const result of this.transcript.results(conversation, this.context.meter.clock.now())) {
      this.#unstoredResults++;
      void this.#journal(result).then(() => this.#unstoredResults--);
    }
    await this.turns.take(() => {
      for (const prompt of this.transcript.prompts(conversation)) void this.#journal(prompt);
      return this.#pass(exchange, dialect, call);
    });
  }

  /** Counting tokens is free and optional, so a failure is the agent's to handle. */
  async count(exchange: Exchange, dialect: Dialect, path: string): Promise<void> {
    const call = { path, body: await exchange.json() };
    const pinned = dialect.pin(call, { provider: this.model.provider, model: this.model.model });
    try {
      const reply = await post(this.#request(exchange, pinned));
      sendJson(exchange.response, 200, await reply.body.text());
    } catch (error) {
      this.#show(exchange.response, error);
    }
  }

  /** What a request brings is stored while the provider works, so only the reply's own write delays the agent. */
  #journal(event: NewEvent): Promise<unknown> {
    return this.context.journal.append(event).catch((error: unknown) => this.watch.fail(error));
  }

  async #read(dialect: Dialect, call: Call): Promise<Asked> {
    const asked = readOrRefuse(dialect, call);
    if (asked.hosted.length > 0) {
      throw new Refusal(400, `The provider may not act for the agent: remove ${asked.hosted.join(', ')}`);
    }
    if (asked.model && asked.model !== this.model.model) {
      await this.watch.note(
        `The agent asked for the model ${asked.model} and was given ${this.model.model}.`,
      );
    }
    return asked;
  }

  async #pass(exchange: Exchange, dialect: Dialect, call: Call): Promise<void> {
    const { response } = exchange;
    const { meter } = this.context;
    const request = this.#request(exchange, dialect.pin(call, this.model));
    const toolStop = (count: number) =>
      meter.forbids('tool', this.transcript.openCalls + this.#unstoredResults + count - 1);
    const tryOnce = async (): Promise<void> => {
      // An agent may tire of waiting for its turn, or for a rate limit to lift.
      if (response.closed) return;
      const started = performance.now();
      const relay = new Relay(response, { dialect, call, toolStop });
      try {
        await relay.read(await this.#post(request));
      } catch (error) {
        if (request.signal.aborted) return this.#record(response, relay.draft, started);
        if (!(error instanceof ProviderError)) throw error;
        this.setback = error;
        // Until the agent has seen part of a reply, the call can be made again without its knowing.
        if (!response.headersSent) throw error;
        return this.#breakOff(response, error, performance.now() - started);
      }
      this.#breaks = 0;
      await this.#record(response, relay.draft, started);
      if (relay.stop) this.watch.halt(relay.stop);
      else relay.release();
    };
    try {
      await meter.patiently(this.model, tryOnce);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      await this.watch.note(`The provider refused a request. ${error.describe(this.model)}`);
      this.#show(response, error);
    }
  }

  /** A 404 that does not name the model is about what this agent asked for, and no reason to stop the run. */
  #post(request: Post): ReturnType<typeof post> {
    return post(request).catch((error: unknown) => {
      const lacking = error instanceof Declined && error.status === 404;
      throw lacking && !error.body.includes(this.model.model) ? new NotServed(error.body, 404, {}) : error;
    });
  }

  async #record(response: ServerResponse, draft: Draft, started: number): Promise<void> {
    const { journal, meter } = this.context;
    // A reply that comes after the agent has given up makes up for nothing.
    if (!response.closed) this.setback = undefined;
    const whole = draft.ending !== undefined;
    const toolCalls = this.transcript.called(whole ? toolCallsOf(draft) : [], meter.clock.now());
    await journal.append(modelCallEvent(this.model, draft, toolCalls, started));
    if (!draft.tokens || !whole) await this.watch.note(usageUnknown, true);
  }

  /** The agent has seen half a reply, so only it can ask again. It gets its time back. */
  async #breakOff(response: ServerResponse, error: ProviderError, lostMs: number): Promise<void> {
    const { journal, meter } = this.context;
    if (++this.#breaks > maxBreaksInARow) throw error.toFault(this.model);
    const wait = { type: 'wait', reason: error.describe(this.model), ms: Math.round(lostMs) } as const;
    await meter.clock.off(() => journal.append(wait), lostMs);
    response.destroy();
  }

  /** Some providers quote the key that they were given. */
  #show(response: ServerResponse, error: unknown): void {
    const status = (error instanceof ProviderError && error.status) || 502;
    const body = error instanceof Declined ? error.body : JSON.stringify(errorBody(status, messageOf(error)));
    sendJson(response, status, this.#key ? body.replaceAll(this.#key, '[redacted]') : body);
  }

  #request({ request, url }: Exchange, { path, body }: Call): Post {
    return {
      url: `${baseUrlOf(this.model)}${path}${url.search}`,
      headers: headersFor(this.model.provider, this.#key, request.headers),
      body,
      signal: this.watch.hangUp,
    };
  }
}

function readOrRefuse(dialect: Dialect, call: Call): Asked {
  try {
    return dialect.read(call);
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    const [{ path, message } = { path: [], message: '' }] = error.issues;
    throw new Refusal(400, `The request is malformed. ${path.join('.')}: ${message}`);
  }
}
