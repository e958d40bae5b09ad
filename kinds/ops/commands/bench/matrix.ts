/** The matrix file of k8s-ai-bench's skill and CLI mode. Its paths start from the working folder. */
import { z } from 'zod';
import { limits } from '../../../../domain/limits.js';
import { id, path, variableName } from '../../../../domain/suite/fields.js';
import { flag } from '../../load/go-yaml.js';
import { adapter } from '../../schema/bin-agent.js';
import { folderName } from './layout.js';

export const creationPolicy = z.enum(['CreateIfNotExist', 'AlwaysCreate', 'DoNotCreate']);

const env = z.record(variableName, z.string()).default({});
const word = z.string().trim().min(1);

const agent = z.object({ id, bin: path, adapter, args: z.array(z.string()).default([]), env });

const model = z.object({
  id,
  provider: word,
  model: word,
  enableToolUseShim: flag.default(false),
  quiet: flag.optional(),
  mcpClient: flag.default(false),
  env,
});

function distinct(items: { id: string }[], context: z.RefinementCtx): void {
  for (const [at, item] of items.entries()) {
    if (items.findIndex((other) => folderName(other.id) === folderName(item.id)) === at) continue;
    context.addIssue({
      code: 'custom',
      path: [at, 'id'],
      message: `"${item.id}" has the same output folder as an earlier id`,
    });
  }
}

export const matrix = z.object({
  tasksDir: path.optional(),
  outputDir: path.optional(),
  skillsDir: path.optional(),
  clisDir: path.optional(),
  clusterCreationPolicy: creationPolicy.optional(),
  agents: z.array(agent).min(1).superRefine(distinct),
  models: z.array(model).min(1).max(limits.variants).superRefine(distinct),
  runs: z
    .object({
      iterations: z.int().min(0).max(limits.attempts).optional(),
      concurrency: z.int().min(0).max(limits.concurrency).optional(),
      taskPattern: z.string().optional(),
      agent: id.optional(),
    })
    .default({}),
});

export type CreationPolicy = z.infer<typeof creationPolicy>;
export type Matrix = z.infer<typeof matrix>;
export type MatrixAgent = z.infer<typeof agent>;
export type MatrixModel = z.infer<typeof model>;
