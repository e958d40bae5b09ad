import { hasFixedScore } from '../../../domain/agents/agents.js';
import type { KindReport } from '../../../domain/kind-parts.js';
import type { Analysis } from '../../../domain/report/analyses.js';
import { cellsOf, stability } from '../../../domain/report/cell.js';
import { countsOf, groupBy } from '../../../domain/report/group.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import { wilson } from '../../../domain/statistics/estimate.js';
import type { Variant } from '../../../domain/suite/variant.js';
import { failureTag } from '../schema/findings.js';
import { promptOptionsOf } from '../schema/settings.js';
import { verdictsOf } from '../schema/verdict.js';
import { addressableOf } from './addressable.js';
import { triageBlocks } from './blocks.js';
import { triageCharts } from './charts.js';
import { decide } from './decide.js';
import { measurementsOf } from './measure.js';
import { triageRemedies } from './remedies.js';
import {
  type Agreement,
  triageReport as analysisSchema,
  type TriageAnalysis,
  type VariantTriage,
} from './schema.js';
import { findingsOf, isScored, tagOf } from './triage-attempts.js';

const analysis: Analysis<TriageAnalysis> = {
  schema: analysisSchema,
  blocks: triageBlocks,
  compute(run, results) {
    // Cards that were picked for failing cannot show what retrieval breaks, so they would always favour building it.
    if (run.explain) return undefined;
    const byVariant = groupBy(results, ({ variant }) => variant);
    const variants = run.suite.variants
      .filter(({ id, agent }) => byVariant.has(id) && !hasFixedScore({ agent }))
      .map((variant) => variantOf(run, variant, byVariant.get(variant.id) ?? []));
    if (variants.length === 0) return undefined;
    const measurements = measurementsOf(run, results);
    const searches = results.flatMap((result) => findingsOf(result)?.precedents ?? []);
    const foundNone = searches.length > 0 && searches.every(({ threads }) => threads.length === 0);
    const decision = decide(variants, measurements, run.suite.threads, foundNone);
    return { variants, agreement: agreementOf(results), measurements, decision };
  },
};

function variantOf(run: RunRecord, variant: Variant, results: AttemptResult[]): VariantTriage {
  const { id } = variant;
  const couldGain = run.suite.threads && !promptOptionsOf(variant).precedents;
  const scored = results.filter(isScored);
  const cells = [...cellsOf(run, id, results).values()];
  const cards = run.cases.filter(({ kind }) => kind === 'triage').length;
  return {
    id,
    scored: scored.length,
    failed: scored.filter(({ outcome }) => outcome === 'fail').length,
    failures: countsOf(failureTag.options, scored.map(tagOf)),
    confusion: confusionOf(results, verdictsOf(run.suite)),
    stability: countsOf(
      stability.options,
      cells.map((cell) => cell.stability),
    ),
    addressable: couldGain ? addressableOf(scored, cards * run.suite.attempts) : null,
  };
}

/** Unscored attempts count: their verdicts are known, and most of them are right. */
function confusionOf(results: AttemptResult[], verdicts: string[]): VariantTriage['confusion'] {
  const answers = results.filter(({ extra }) => !extra).flatMap((result) => findingsOf(result) ?? []);
  const given = (right: string) =>
    answers.filter(({ expected }) => expected === right).map((answer) => answer.verdict ?? 'none');
  const rows = verdicts.map((right) => [right, countsOf([...verdicts, 'none'], given(right))]);
  return Object.fromEntries(rows);
}

function agreementOf(results: AttemptResult[]): Agreement | null {
  const pairs = results.flatMap((result) => {
    const { failure, label } = findingsOf(result) ?? {};
    return failure && label ? [{ rule: failure, person: label.tag }] : [];
  });
  if (pairs.length === 0) return null;
  const differing = pairs.filter(({ rule, person }) => rule !== person);
  const agreed = pairs.length - differing.length;
  const overrules = [...groupBy(differing, ({ rule, person }) => `${rule} ${person}`).values()]
    .flatMap((same) => same.slice(0, 1).map((pair) => ({ ...pair, attempts: same.length })))
    .sort((a, b) => b.attempts - a.attempts);
  return { labelled: pairs.length, agreed, share: wilson(agreed / pairs.length, pairs.length), overrules };
}

export const triageReport: KindReport = { analysis, charts: triageCharts, remedies: triageRemedies };
