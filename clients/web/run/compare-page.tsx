import { type ReactNode, useEffect } from 'react';
import { bestFirst, scoreRows } from '../../../domain/report/layout/variant-fields.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered, Awaited, useAnswer } from '../data/answered.js';
import { snapshot } from '../data/source.js';
import { useParams } from '../navigation/place.js';
import { Warnings } from '../parts/blocks.js';
import { Select } from '../parts/controls.js';
import { Difference } from './difference.js';
import { Flips } from './flips.js';
import { type Standing, useRun } from './run-context.js';

/** The candidate is one of this run's variants. The baseline may be from any run. */
export function ComparePage(): ReactNode {
  const { report, where } = useRun();
  const params = useParams();
  const otherRun =
    params.get('from') ??
    (report.variants.length === 1 && !snapshot ? (report.parent ?? report).runId : undefined);
  const baselineRun = otherRun ?? report.runId;
  const isSameRun = baselineRun === report.runId;
  const earlier = useAnswer(isSameRun ? null : questions.report(baselineRun));
  const baselines = isSameRun ? report : earlier.data;
  const runs =
    useAnswer(snapshot || !otherRun ? null : questions.runs()).data?.items.map(({ runId }) => runId) ?? [];

  const candidates = bestFirst(report.variants).map(({ id }) => id);
  const offered = bestFirst(baselines?.variants ?? []).map(({ id }) => id);
  const [earlierBest, laterBest] = bestTwo(report.variants);
  const candidate = params.get('candidate') ?? laterBest ?? earlierBest ?? '';
  const baseline =
    params.get('baseline') ??
    offered.find((id) => id === (isSameRun ? earlierBest : candidate)) ??
    offered[0] ??
    '';
  const scores = [...new Set(scoreRows(report.variants).map(({ name }) => name))];
  const score = params.get('score');
  const choose = (changes: object) => params.set({ baseline, candidate, page: undefined, ...changes });
  // The default pair goes into the address, or it would change with the filter and as a live run's rates move.
  useEffect(() => {
    const isNamed = params.get('baseline') !== undefined && params.get('candidate') !== undefined;
    if (baseline && candidate && !isNamed) params.set({ baseline, candidate });
  });
  return (
    <>
      <div className="row">
        <Select
          label="Candidate"
          value={candidate}
          options={candidates}
          onChange={(candidate) => choose({ candidate })}
        />
        <Select
          label="Baseline"
          value={baseline}
          options={offered}
          onChange={(baseline) => choose({ baseline })}
        />
        {(score || scores.length > 0) && (
          <Select
            label="Measure"
            value={score ?? ''}
            options={[['', 'passes'], ...new Set([...scores, ...(score ? [score] : [])])]}
            onChange={(score) => choose({ score })}
          />
        )}
        {otherRun && (
          <Select
            label="Baseline's run"
            value={baselineRun}
            options={[...new Set([report.runId, baselineRun, ...runs])]}
            onChange={(from) => choose({ from, baseline: undefined })}
          />
        )}
        {isSameRun && baseline !== candidate && (
          <button type="button" onClick={() => choose({ baseline: candidate, candidate: baseline })}>
            Swap
          </button>
        )}
        {!otherRun && !snapshot && (
          <a href={params.href({ from: report.runId })}>Take the baseline from another run</a>
        )}
      </div>
      {!baselines ? (
        <Awaited error={earlier.error} />
      ) : isSameRun && baseline === candidate ? (
        <p className="empty">Choose two variants, or a baseline from another run.</p>
      ) : (
        <Answered
          question={questions.comparison(
            `${baselineRun}:${baseline}`,
            `${report.runId}:${candidate}`,
            where,
            score,
          )}
        >
          {(comparison) => (
            <>
              <Difference comparison={comparison} />
              <Warnings title="Caveats" items={comparison.warnings} />
              <Flips comparison={comparison} baselines={baselines} />
            </>
          )}
        </Answered>
      )}
    </>
  );
}

/** Those with a model come first. They keep the suite's order, in which a change follows what it changes. */
function bestTwo(variants: Standing[]): string[] {
  const best = bestFirst(variants)
    .sort((a, b) => Number(a.baseline) - Number(b.baseline))
    .slice(0, 2);
  return variants.filter((variant) => best.includes(variant)).map(({ id }) => id);
}
