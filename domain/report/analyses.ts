/** The registry of what case kinds add to a report. */
import { z } from 'zod';
import type { KindName } from '../kinds.js';
import { patchAnalysis } from '../../kinds/patch/report/analysis.js';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { triageAnalysis } from '../../kinds/triage/report/analysis.js';
import type { Analysis } from './analysis.js';
import type { Block } from './blocks.js';

const registry = { patch: patchAnalysis, triage: triageAnalysis };

export const analysesSchema = z
  .object({ patch: patchAnalysis.schema, triage: triageAnalysis.schema })
  .partial();

export type Analyses = z.infer<typeof analysesSchema>;

const entries = Object.entries(registry) as [KindName, Analysis<unknown>][];

export function analyse(run: RunRecord, results: AttemptResult[]): Analyses {
  const kindOf = new Map(run.cases.map(({ id, kind }) => [id, kind]));
  const ofKind = (kind: KindName) => results.filter((result) => kindOf.get(result.case) === kind);
  return Object.fromEntries(entries.map(([kind, analysis]) => [kind, analysis.compute(run, ofKind(kind))]));
}

export function analysisBlocks(analyses: Analyses): Block[] {
  const found: Partial<Record<KindName, unknown>> = analyses;
  return entries.flatMap(([kind, analysis]) => (found[kind] ? analysis.blocks(found[kind]) : []));
}
