import type { EventOf, Stop } from '../../../domain/trace/events.js';
import { callTool } from '../call-tool.js';
import type { AgentContext } from './agent.js';

/** How an agent with no model calls tools, until its budget is spent. A call that is refused has no result. */
export class BaselineTools {
  stop: Stop | undefined;
  #calls = 0;

  constructor(private readonly context: AgentContext) {}

  has(name: string): boolean {
    return this.context.environment.tools.some((tool) => tool.name === name);
  }

  async call(name: string, input: object): Promise<EventOf<'tool_result'> | undefined> {
    this.stop ??= this.context.meter.forbids('tool');
    if (this.stop) return undefined;
    const result = await callTool(this.context, { id: `baseline-${++this.#calls}`, name, input });
    return result.isError ? undefined : result;
  }
}
