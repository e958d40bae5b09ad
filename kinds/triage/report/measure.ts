import { cellsOf } from '../../../domain/report/cell.js';
import { sharedCases } from '../../../domain/report/pair.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import { sum } from '../../../domain/statistics/descriptive.js';
import { holm } from '../../../domain/statistics/holm.js';
import { pairedTest } from '../../../domain/statistics/paired.js';
import type { Variant } from '../../../domain/suite/variant.js';
import { promptOptionsOf } from '../schema/settings.js';
import { largestGain } from './largest-gain.js';
import type { Measurement } from './schema.js';
import { findingsOf, isScored, tagOf } from './triage-attempts.js';

/** The variant that differs from this one only in not being shown past threads. */
export function twinOf<V extends Variant>(candidate: V, variants: readonly V[]): V | undefined {
  const rest = (variant: V) => {
    const { id: _id, triage: _triage, ...others } = variant;
    return JSON.stringify([others, { ...promptOptionsOf(variant), precedents: false }]);
  };
  return variants.find((other) => !promptOptionsOf(other).precedents && rest(other) === rest(candidate));
}

export function measurementsOf(run: RunRecord, results: AttemptResult[]): Measurement[] {
  const { variants } = run.suite;
  const measured = variants.flatMap((candidate) => {
    const baseline = promptOptionsOf(candidate).precedents && twinOf(candidate, variants);
    return baseline ? [measure(run, baseline.id, candidate.id, results)] : [];
  });
  const adjusted = holm(measured.map(({ pValue }) => pValue));
  return measured.map((measurement, at) => ({ ...measurement, pValue: adjusted[at] ?? null }));
}

function measure(
  whole: RunRecord,
  baseline: string,
  candidate: string,
  results: AttemptResult[],
): Measurement {
  // An undated card is shown no thread, so it would only pull the difference towards zero.
  const undated = new Set(
    results
      .filter((each) => each.variant === candidate && findingsOf(each) && !findingsOf(each)?.precedents)
      .map((each) => each.case),
  );
  const run = {
    ...whole,
    cases: whole.cases.filter(({ id, kind }) => kind === 'triage' && !undated.has(id)),
  };
  const scoredOf = (variant: string) =>
    results.filter((each) => each.variant === variant && isScored(each) && !undated.has(each.case));
  const [before, after] = [scoredOf(baseline), scoredOf(candidate)];
  const shared = sharedCases(cellsOf(run, baseline, before), cellsOf(run, candidate, after));
  const gains = shared.map(({ difference }) => difference);
  const passesGained = shared.map(({ difference, candidate }) => difference * candidate.scored);
  const overClaims = (side: AttemptResult[]) => side.filter((each) => tagOf(each) === 'over_claim').length;
  const planned = run.cases.length * run.suite.attempts;
  return {
    baseline,
    candidate,
    ...pairedTest(gains),
    fixed: Math.round(sum(passesGained.map((passes) => Math.max(passes, 0)))),
    broken: Math.round(sum(passesGained.map((passes) => Math.max(-passes, 0)))),
    overClaims: { baseline: overClaims(before), candidate: overClaims(after) },
    leftOut: planned === 0 ? 0 : 1 - Math.min(before.length, after.length) / planned,
    atMost: largestGain(gains),
  };
}
