import type { ServerResponse } from 'node:http';
import { serveMcp } from '../../../../adapters/gateway/mcp.js';
import { type Exchange, Refusal, sendJson } from '../../../../adapters/gateway/server.js';
import { errorBody, modelList, routeOf } from '../../../../domain/gateway/route.js';
import { Transcript } from '../../../../domain/gateway/transcript.js';
import { mcpPath } from '../../../../domain/gateway/variables.js';
import { modelNamed } from '../../../../domain/runs/lookup.js';
import { apiOf } from '../../../../domain/suite/model.js';
import type { EventOf } from '../../../../domain/trace/events.js';
import { callTool, describeTool } from '../../call-tool.js';
import type { Tool } from '../../tool.js';
import type { AgentContext } from '../agent.js';
import { ModelCalls } from './model-calls.js';
import { Turns } from './turns.js';
import type { Watch } from './watch.js';

/** All that a program can reach outside its sandbox: the variant's model, and Retrial's tools. */
export class Gateway {
  readonly calls: ModelCalls | undefined;
  readonly #transcript: Transcript;
  readonly #toolTurns: Turns;

  constructor(
    private readonly context: AgentContext,
    private readonly watch: Watch,
    private readonly tools: readonly Tool[],
    stdin: string,
  ) {
    const { suite, variant, prompt, meter } = context;
    this.#transcript = new Transcript([prompt.system, prompt.task, stdin]);
    this.#toolTurns = new Turns('tool', true, meter, watch);
    if (variant.model === undefined) return;
    this.calls = new ModelCalls(modelNamed(suite, variant.model), context, watch, this.#transcript);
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
    await Promise.all([this.calls?.turns.landed(), this.#toolTurns.landed()]);
  }

  async #route(exchange: Exchange): Promise<void> {
    const { request, response, url, authorised } = exchange;
    const { method = '' } = request;
    if (!authorised) throw new Refusal(401, `${method} ${url.pathname} came without this attempt's key`);
    if (url.pathname === mcpPath) {
      const call = (name: string, input: unknown) => this.#callTool(name, input);
      return serveMcp(exchange, { list: this.tools.map(describeTool), call });
    }
    const { calls } = this;
    const route = calls && routeOf(method, url.pathname, apiOf(calls.model));
    if (!route) throw new Refusal(404, `${method} ${url.pathname} is not served`);
    if (route.to === 'models') return sendJson(response, 200, modelList(calls.model.model));
    await calls[route.to](exchange, route.dialect, route.path);
  }

  async #callTool(name: string, input: unknown): Promise<Pick<EventOf<'tool_result'>, 'output' | 'isError'>> {
    const { context, tools } = this;
    // Some agents start a tool while the reply that asks for it is still arriving.
    if (!this.#transcript.awaits(name)) await this.calls?.turns.landed();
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
