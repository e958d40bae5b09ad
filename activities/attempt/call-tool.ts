import { z } from 'zod';
import type { EventOf, ToolCall } from '../../domain/trace/events.js';
import type { AgentContext } from './agents/agent.js';
import type { Tool, ToolOutput } from './tool.js';

export function describeTool({ name, description, input }: Tool): {
  name: string;
  description: string;
  inputSchema: object;
} {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: 'input', target: 'draft-7' });
  return { name, description, inputSchema };
}

/** Runs a call with no record and no budget. An unknown tool or bad input is the agent's mistake. */
export async function runTool(
  tools: readonly Tool[],
  call: ToolCall,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const offered = tools.map(({ name }) => name).join(', ') || 'none';
    return { output: `There is no tool named ${call.name}. The tools are: ${offered}.`, isError: true };
  }
  const input = tool.input.safeParse(call.input);
  if (!input.success) return { output: `Invalid input:\n${z.prettifyError(input.error)}`, isError: true };
  return tool.run(input.data, signal);
}

/** Runs one of the environment's tools and journals its result. Ask `meter.forbids('tool')` first. */
export async function callTool(
  { environment, meter, journal, signal, checkDisk }: AgentContext,
  call: ToolCall,
): Promise<EventOf<'tool_result'>> {
  const started = performance.now();
  const result = await runTool(environment.tools, call, meter.signal).catch((error: unknown): ToolOutput => {
    if (!meter.timeUp()) throw error;
    return { output: 'Stopped: the time budget is spent.', isError: true };
  });
  // What an interrupted tool returns is not its result: the next try runs it again.
  signal.throwIfAborted();
  await checkDisk();
  return journal.append({
    type: 'tool_result',
    callId: call.id,
    name: call.name,
    input: call.input,
    ...result,
    isError: result.isError ?? false,
    ms: Math.round(performance.now() - started),
  });
}
