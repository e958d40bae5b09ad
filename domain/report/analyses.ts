/** What the kinds of case add to a report. */
import { z } from 'zod';
import { allKinds, type KindName, type KindTypes } from '../kinds.js';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import type { Block } from './blocks.js';

/** A case kind's part of a report. */
export interface Analysis<T> {
  schema: z.ZodType<T>;
  /** Gets the results of its own kind's cases. Undefined when it has nothing to say. */
  compute(run: RunRecord, results: AttemptResult[]): T | undefined;
  blocks(analysis: T): Block[];
}

export type Analyses = { [Kind in KindName]?: KindTypes[Kind]['analysis'] };

function analysesOfKinds(): [KindName, Analysis<unknown>][] {
  return allKinds<{ report?: { analysis?: Analysis<unknown> } }>().flatMap(({ schema, report }) =>
    report?.analysis ? [[schema.name, report.analysis]] : [],
  );
}

export const analysesSchema: z.ZodType<Analyses> = z.lazy(() =>
  z.object(Object.fromEntries(analysesOfKinds().map(([kind, { schema }]) => [kind, schema.optional()]))),
);

export function analyse(run: RunRecord, results: AttemptResult[]): Analyses {
  const kindOf = new Map(run.cases.map(({ id, kind }) => [id, kind]));
  const ofKind = (kind: KindName) => results.filter((result) => kindOf.get(result.case) === kind);
  return Object.fromEntries(
    analysesOfKinds().map(([kind, analysis]) => [kind, analysis.compute(run, ofKind(kind))]),
  );
}

export function analysisBlocks(analyses: Analyses): Block[] {
  return analysesOfKinds().flatMap(([kind, analysis]) =>
    analyses[kind] ? analysis.blocks(analyses[kind]) : [],
  );
}
