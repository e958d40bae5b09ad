import type { Analysis } from '../../../domain/report/analysis.js';
import { patchBlocks } from './blocks.js';
import { type PatchSummary, patchSummary, summarisePatches } from './summary.js';

export const patchAnalysis: Analysis<PatchSummary> = {
  schema: patchSummary,
  compute: summarisePatches,
  blocks: patchBlocks,
};
