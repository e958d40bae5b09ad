import type { KindReport } from '../../../domain/kind-parts.js';
import { patchBlocks } from './blocks.js';
import { patchCharts } from './charts.js';
import { patchRemedies } from './remedies.js';
import { patchSummary, summarisePatches } from './summary.js';

export const patchReport: KindReport = {
  analysis: { schema: patchSummary, compute: summarisePatches, blocks: patchBlocks },
  charts: patchCharts,
  remedies: patchRemedies,
};
