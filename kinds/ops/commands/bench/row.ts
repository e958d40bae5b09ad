/** A result as k8s-ai-bench records it, in results.yaml and in what `analyze` prints. */
import { z } from 'zod';
import type { Outcome } from '../../../../domain/runs/result.js';
import { id } from '../../../../domain/suite/fields.js';
import { cliResult } from '../../schema/cli-audit.js';

export const llmConfig = z.object({
  id: z.string().default(''),
  provider: z.string().default(''),
  model: id,
  enableToolUseShim: z.boolean().default(false),
  quiet: z.boolean().default(false),
  mcpClient: z.boolean().default(false),
});

export const resultRow = z.object({
  name: id,
  llmConfig,
  agentID: z.string().optional(),
  iteration: z.int().optional(),
  result: z.enum(['success', 'fail', 'error', '']),
  failures: z.array(z.object({ message: z.string() })).optional(),
  cliResults: z.array(cliResult).optional(),
  error: z.string().default(''),
});

export type ResultRow = z.infer<typeof resultRow>;

/**
 * In k8s-ai-bench, `error` means that the agent exited non-zero, which we count as a failure. An empty result
 * means that setup failed, which we count as an error.
 */
export function outcomeOf({ result }: ResultRow): Outcome {
  return ({ success: 'pass', fail: 'fail', error: 'fail', '': 'error' } as const)[result];
}
