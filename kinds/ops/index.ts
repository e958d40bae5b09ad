import type { Kind } from '../../activities/kind.js';
import { opsSchema } from './schema/index.js';

/** Do a job on a Kubernetes cluster. */
export const ops: Kind = {
  schema: opsSchema,
  load: async () => (await import('./load/index.js')).opsFormat,
  run: async () => (await import('./run/index.js')).opsRunner,
};
