import type { Kind } from '../../activities/kind.js';
import { patchReport } from './report/index.js';
import { importActivities } from './run/import/index.js';
import { patchSchema } from './schema/index.js';

/** Fix a bug in a repository. */
export const patch: Kind = {
  schema: patchSchema,
  load: async () => (await import('./load/index.js')).patchFormat,
  run: async () => (await import('./run/index.js')).patchRunner,
  report: patchReport,
  activities: importActivities,
};
