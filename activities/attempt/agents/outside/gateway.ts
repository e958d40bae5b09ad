import type { ServerResponse } from 'node:http';
import { serveMcp } from '../../../../adapters/gateway/mcp.js';
import { type Exchange, Refusal, sendJson } from '../../../../adapters/gateway/server.js';
import type { Call, Dialect } from '../../../../domain/gateway/dialect.js';
import {
  errorBody,
  modelAskedFor,
  modelList,
  nameAskedIn,
  routeOf,
} from '../../../../domain/gateway/route.js';
import { Transcript } from '../../../../domain/gateway/transcript.js';
import { mcpPath } from '../../../../domain/gateway/variables.js';
import { apiOf } from '../../../../domain/suite/model.js';
import type { EventOf } from '../../../../domain/trace/events.js';
import { callTool, describeTool } from '../../call-tool.js';
import type { Tool } from '../../tool.js';
import type { AgentContext } from '../agent.js';
import { ModelCalls } from './model-calls.js';
import { offersOf } from './model-offer.js';
import { Turns } from './turns.js';
import type { Watch } from './watch.js';

const unknownModel = "The agent asked for a model that is not among its variant's models, and was refused.";

/** What a program reaches outside its sandbox: the variant's models, and Retrial's tools. */
export class Gateway {
  readonly models: readonly ModelCalls[];
  readonly #transcript: Transcript;
  readonly #modelTurns: Turns;
  readonly #toolTurns: Turns;

  constructor(
    private readonly context: AgentContext,
    private readonly watch: Watch,
    private readonly tools: readonly Tool[],
    stdin: string,
  ) {
    const { prompt, meter } = context;
    this.#transcript = new Transcript([prompt.system, prompt.task, stdin]);
    this.#toolTurns = new Turns('tool', true, meter, watch);
    // Calls go one at a time under a budget of tokens or dollars, since a call's cost is known only once it ends.
    this.#modelTurns = new Turns('model', Boolean(meter.budget.tokens ?? meter.budget.usd), meter, watch);
    const shared = { transcript: this.#transcript, turns: this.#modelTurns, unstoredResults: 0 };
    this.models = offersOf(context).map((offer) => new ModelCalls(offer, context, watch, shared));
  }

  /**
   * Never rejects. An agent's bad request gets an error reply and a note in the trace; a fault of the harness
   * ends the try.
   */
  async serve(exchange: Exchange): Promise<void> {
    try {
      await this.#route(exchange);
    } catch (error) {
      await this.#answer(exchange.response, error).catch((fault: unknown) => this.watch.fail(fault));
    }
  }

  async landed(): Promise<void> {
    await Promise.all([this.#modelTurns.landed(), this.#toolTurns.landed()]);
  }

  async #route(exchange: Exchange): Promise<void> {
    const { request, response, url, authorised } = exchange;
    const { method = '' } = request;
    if (!authorised) throw new Refusal(401, `${method} ${url.pathname} came without this attempt's key`);
    if (url.pathname === mcpPath) {
      const call = (name: string, input: unknown) => this.#callTool(name, input);
      return serveMcp(exchange, { list: this.tools.map(describeTool), call });
    }
    const apis = this.models.map(({ model }) => apiOf(model));
    const route = apis.length > 0 && routeOf(method, url.pathname, apis);
    if (!route) throw new Refusal(404, `${method} ${url.pathname} is not served`);
    if (route.to === 'models') return sendJson(response, 200, modelList(this.#names));
    const call = { path: route.path, body: await exchange.json() };
    await (await this.#modelFor(call, route.dialect))[route.to](exchange, route.dialect, call);
  }

  get #names(): string[] {
    return this.models.map(({ askedAs, model }) => askedAs ?? model.model);
  }

  async #modelFor(call: Call, dialect: Dialect): Promise<ModelCalls> {
    const [first] = this.models;
    if (first && !first.askedAs) return first;
    const asked = nameAskedIn(call);
    const found = modelAskedFor(asked, this.models);
    if (!found) {
      if (this.watch.open) await this.watch.note(unknownModel, true);
      const what = asked
        ? `No one model is named ${JSON.stringify(asked.slice(0, 200))}`
        : 'The request names no model';
      throw new Refusal(404, `${what}. Ask for one of: ${this.#names.join(', ')}`);
    }
    if (dialect.providers.includes(apiOf(found.model))) return found;
    const { askedAs, model } = found;
    throw new Refusal(
      400,
      `The provider of ${askedAs} is ${model.provider}, which does not serve ${call.path}`,
    );
  }

  async #callTool(name: string, input: unknown): Promise<Pick<EventOf<'tool_result'>, 'output' | 'isError'>> {
    const { context, tools } = this;
    // Some agents start a tool while the reply that asks for it is still arriving.
    if (!this.#transcript.awaits(name)) await this.#modelTurns.landed();
    try {
      return await this.#toolTurns.take(() =>
        callTool(
          { ...context, environment: { ...context.environment, tools } },
          this.#transcript.served(name, input),
        ),
      );
    } catch (error) {
      if (error instanceof Refusal) return { output: error.message, isError: true };
      this.watch.fail(error);
      throw error;
    }
  }

  async #answer(response: ServerResponse, error: unknown): Promise<void> {
    if (!(error instanceof Refusal)) {
      if (this.context.meter.timeUp()) return;
      throw error;
    }
    if (this.watch.open) await this.watch.note(`The gateway answered ${error.status}. ${error.message}.`);
    sendJson(response, error.status, errorBody(error.status, error.message));
  }
}
