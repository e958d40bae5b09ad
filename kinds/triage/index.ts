import type { Kind } from '../../activities/kind.js';
import { triageReport } from './report/index.js';
import { miningActivities } from './run/mine/index.js';
import { triageSchema } from './schema/index.js';

/** Judge a bug report from its evidence. */
export const triage: Kind = {
  schema: triageSchema,
  load: async () => (await import('./load/index.js')).triageFormat,
  run: async () => (await import('./run/index.js')).triageRunner,
  report: triageReport,
  activities: miningActivities,
};
