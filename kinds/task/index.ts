import type { Kind } from '../../activities/kind.js';
import { taskReport } from './report/index.js';
import { taskSchema } from './schema/index.js';

/** Anything else: a prompt, perhaps an environment, and checks. */
export const task: Kind = {
  schema: taskSchema,
  report: taskReport,
  load: async () => (await import('./load/index.js')).taskFormat,
  run: async () => (await import('./run/index.js')).taskRunner,
};
