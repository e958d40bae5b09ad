import type { z } from 'zod';
import type { EventOf } from '../../domain/trace/events.js';

export type ToolOutput = Pick<EventOf<'tool_result'>, 'output' | 'cutBytes' | 'seen' | 'facts'> & {
  isError?: boolean;
};

/** The agent's own mistakes come back as `isError`. What a tool throws is the harness's fault. */
export interface Tool<Input = unknown> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** Whether a resumed attempt must run it again to bring the environment back to where it was. */
  readonly changesState: boolean;
  /** Whether a program that has a shell of its own must still be offered it. */
  readonly isOutOfShellsReach?: boolean;
  run(input: Input, signal: AbortSignal): Promise<ToolOutput>;
}

/** Infers the input's type from its schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}
