import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { Relay } from '../../../../adapters/gateway/relay.js';
import { type Exchange, Refusal, sendJson } from '../../../../adapters/gateway/server.js';
import { Connection, type Outgoing, readUpTo } from '../../../../adapters/models/connection.js';
import { ModelCall } from '../../../../adapters/models/model-call.js';
import { ProviderError } from '../../../../adapters/models/provider-error.js';
import { retryForMs } from '../../../../adapters/models/retries.js';
import type { Asked, Call, Dialect } from '../../../../domain/gateway/dialect.js';
import { errorBody } from '../../../../domain/gateway/route.js';
import type { Transcript } from '../../../../domain/gateway/transcript.js';
import { messageOf } from '../../../../domain/problems.js';
import type { Model } from '../../../../domain/suite/model.js';
import type { NewEvent } from '../../../../domain/trace/events.js';
import type { AgentContext } from '../agent.js';
import type { Offer } from './model-offer.js';
import type { Turns } from './turns.js';
import type { Watch } from './watch.js';

const maxBreaksInARow = 5;
const maxCountBytes = 2 ** 20;
const optionsUnused = "The model's providerOptions were not sent: an outside agent writes its own requests.";

/** What the calls to all of a variant's models have in common, as they spend one budget and make one trace. */
export interface Shared {
  readonly transcript: Transcript;
  readonly turns: Turns;
  /** Results on their way to the journal, from which the budget of tool calls is counted. */
  unstoredResults: number;
}

/** Passes an agent's calls to one of the variant's models, within the budgets and on the record. */
export class ModelCalls implements Offer {
  readonly askedAs: string | undefined;
  readonly name: string;
  readonly model: Model;
  /** The provider's last failure, until a later call's reply reaches the agent. */
  lastFailure: ProviderError | undefined;
  /** Whether any call has gone to the provider. */
  hasAsked = false;
  /** Whether the provider has answered any. */
  wasAnswered = false;
  readonly #connection: Connection;
  #breaks = 0;
  #repliesDelivered = 0;

  constructor(
    offer: Offer,
    private readonly context: AgentContext,
    private readonly watch: Watch,
    private readonly shared: Shared,
  ) {
    this.askedAs = offer.askedAs;
    this.name = offer.name;
    this.model = offer.model;
    this.#connection = new Connection(offer.model, context.services.env);
  }

  async generate(exchange: Exchange, dialect: Dialect, call: Call): Promise<void> {
    const { shared } = this;
    const { transcript, turns } = shared;
    const { conversation } = await this.#read(dialect, call);
    for (const result of transcript.results(conversation, this.context.meter.clock.now())) {
      shared.unstoredResults++;
      void this.#journal(result).then(() => shared.unstoredResults--);
    }
    const work = () => {
      for (const prompt of transcript.prompts(conversation)) void this.#journal(prompt);
      return this.#pass(exchange, dialect, call);
    };
    // An attempt holds one slot of a model that has a concurrency limit.
    await (this.model.concurrency ? turns.takeInQueue(this.name, work) : turns.take(work));
  }

  /** Counting tokens is free and optional, so a failure is the agent's to handle. */
  async count(exchange: Exchange, dialect: Dialect, call: Call): Promise<void> {
    const pinned = dialect.pin(call, { provider: this.model.provider, model: this.model.model });
    try {
      const { body } = await this.#connection.post(outgoing(exchange, pinned), this.watch.hangUp);
      sendJson(exchange.response, 200, (await readUpTo(body, maxCountBytes)).text);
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
    if (!this.askedAs && asked.model && asked.model !== this.model.model) {
      await this.watch.note(
        `The agent asked for the model ${asked.model} and was given ${this.model.model}.`,
      );
    }
    if (this.model.providerOptions) await this.watch.note(optionsUnused, true);
    return asked;
  }

  async #pass(exchange: Exchange, dialect: Dialect, asked: Call): Promise<void> {
    const { response } = exchange;
    const { meter } = this.context;
    const { model, watch } = this;
    const request = outgoing(exchange, dialect.pin(asked, model));
    const toolStop = (count: number) =>
      meter.forbids('tool', this.shared.transcript.openCalls + this.shared.unstoredResults + count - 1);
    let relay: Relay | undefined;
    const tryOnce = async (): Promise<void> => {
      // The agent may have closed the connection while the call waited for its turn, or for a rate limit to lift.
      if (response.closed || watch.hangUp.aborted) return;
      const deliveredBefore = this.#repliesDelivered;
      const call = new ModelCall(this.#connection, dialect, request);
      relay = new Relay(call, response, { dialect, asked, toolStop });
      this.hasAsked = true;
      try {
        await relay.read(watch.hangUp, meter.timeoutMs(model));
      } catch (error) {
        if (!(error instanceof ProviderError)) throw error;
        // The agent gave this call up and has had another reply since, so the failure cost it nothing more.
        const isMadeUpFor = response.closed && this.#repliesDelivered > deliveredBefore;
        if (watch.hangUp.aborted && !meter.signal.aborted && !isMadeUpFor)
          this.lastFailure = new ProviderError('the agent gave up waiting', { meaning: 'silence' });
        if (watch.hangUp.aborted || (isMadeUpFor && call.mayBeBilled)) return this.#record(call);
        if (isMadeUpFor) return;
        return this.#failed(call, this.#reread(error), response);
      }
      this.#breaks = 0;
      // A reply that arrives after the agent has closed the connection never reached it, so the earlier failure
      // still stands.
      if (!response.closed) {
        this.lastFailure = undefined;
        this.#repliesDelivered++;
      }
      await this.#record(call);
      if (relay.stop) watch.halt(relay.stop);
      else relay.release();
    };
    try {
      await meter.withRetries(model, tryOnce);
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      await watch.note(`The provider refused a request. ${error.describe(model)}`);
      // Agents look for a full context in the event that the provider itself would have sent them.
      if (relay?.failureEvent) relay.release(this.#connection.withoutSecrets(relay.failureEvent));
      else this.#show(response, error);
    }
  }

  /** A 404 that does not name the model is about what this agent asked for, and no reason to stop the run. */
  #reread(error: ProviderError): ProviderError {
    const { status, body = '', message } = error;
    if (status !== 404 || body.includes(this.model.model) || body.includes('DeploymentNotFound'))
      return error;
    return new ProviderError(message, { status, body, meaning: 'bad_request' });
  }

  async #record(call: ModelCall): Promise<void> {
    const { journal, meter } = this.context;
    const reply = call.reply();
    const toolCalls = this.shared.transcript.called(reply.toolCalls, meter.clock.now());
    this.wasAnswered ||= !reply.interrupted;
    await journal.append({ type: 'model_call', ...reply, toolCalls, askedAs: this.askedAs });
    for (const { text, caveat } of call.notes()) await this.watch.note(text, caveat);
  }

  /** Throws the error on, unless it is one to retry and the agent has seen part of the reply. */
  async #failed(call: ModelCall, error: ProviderError, response: ServerResponse): Promise<void> {
    const { journal, meter } = this.context;
    const isModelsOwn = error.meaning === 'malformed_call';
    this.lastFailure = isModelsOwn ? undefined : error;
    if (call.mayBeBilled || isModelsOwn) await this.#record(call);
    if (!response.headersSent || error.retries === 0) throw error;

    // Only the agent can ask again now. It gets its time back, and sees the break once the wait is over.
    const waitMs = error.retryAfterMs ?? 0;
    if (++this.#breaks > maxBreaksInARow || waitMs > retryForMs(this.model)) throw error.toFault(this.model);
    const lostMs = call.reply().ms;
    await meter.clock.off(async () => {
      await journal.append({
        type: 'wait',
        reason: error.describe(this.model),
        ms: Math.round(lostMs + waitMs),
      });
      await sleep(waitMs, undefined, { signal: meter.signal });
    }, lostMs);
    response.destroy();
  }

  #show(response: ServerResponse, error: unknown): void {
    const { status = 502, body } = error instanceof ProviderError ? error : {};
    sendJson(response, status, body ?? errorBody(status, messageOf(error)));
  }
}

function outgoing({ request, url }: Exchange, call: Call): Outgoing {
  return { ...call, headers: request.headers, search: url.search };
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
