import { z } from 'zod';
import { countsOf } from '../../../domain/report/group.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import { failureCause, funnelStep, patchFlag } from '../schema/findings.js';
import { type GradedVariant, gradedVariants } from './graded.js';
import {
  judgeAgreement,
  judgeAgreementOf,
  rubricMeans,
  rubricMeansOf,
  rubricPair,
  rubricPairs,
} from './rubric-summary.js';

const steps = z.record(funnelStep, z.int());

const patchVariant = z.object({
  id: z.string(),
  attempts: z.int().describe('Those with findings, extra ones aside'),
  failures: z.int(),
  rubric: rubricMeans,
  causes: z
    .record(failureCause, z.int())
    .describe('Of the failures. The rest have no cause that can be told'),
  funnel: z
    .object({ files: steps, functions: steps })
    .describe('What the reference changes, over all attempts'),
  flags: z.record(patchFlag, z.int()).describe('The attempts that show each habit'),
});

export const patchSummary = z.object({
  variants: z.array(patchVariant).describe('Without reference and noop'),
  pairs: z.array(rubricPair),
  agreement: z.array(judgeAgreement),
});

export type PatchVariant = z.infer<typeof patchVariant>;
export type PatchSummary = z.infer<typeof patchSummary>;

export function summarisePatches(run: RunRecord, results: AttemptResult[]): PatchSummary | undefined {
  const variants = gradedVariants(run, results);
  if (variants.length === 0) return undefined;
  return {
    variants: variants.map(summariseVariant),
    pairs: rubricPairs(variants),
    agreement: judgeAgreementOf(variants.flatMap(({ attempts }) => attempts)),
  };
}

function summariseVariant({ id, attempts }: GradedVariant): PatchVariant {
  const failures = attempts.filter(({ outcome }) => outcome === 'fail');
  const entries = attempts.flatMap(({ funnel }) => funnel);
  const stepsOf = (ofFiles: boolean) =>
    countsOf(
      funnelStep.options,
      entries.filter(({ symbol }) => (symbol === undefined) === ofFiles).map(({ step }) => step),
    );
  return {
    id,
    attempts: attempts.length,
    failures: failures.length,
    rubric: rubricMeansOf(attempts),
    causes: countsOf(
      failureCause.options,
      failures.map(({ cause, label }) => label?.tag ?? cause),
    ),
    funnel: { files: stepsOf(true), functions: stepsOf(false) },
    flags: countsOf(
      patchFlag.options,
      attempts.flatMap(({ flags }) => flags.map(({ flag }) => flag)),
    ),
  };
}
