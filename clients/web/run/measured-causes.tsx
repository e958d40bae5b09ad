import { type ReactNode, useState } from 'react';
import {
  describeSide,
  describeStep,
  explainForecastBlocks,
  rescueBlocks,
  scopeOf,
} from '../../../domain/explain/blocks.js';
import type { Explanation, StepFinding } from '../../../domain/explain/explanation.js';
import type { ExplainForecast } from '../../../domain/explain/forecast.js';
import { aboutRun, questions } from '../../render/dashboard/questions.js';
import { retryMs, useAnswer, useMayWrite } from '../data/answered.js';
import { canAnswer, send, snapshot } from '../data/source.js';
import { useAction } from '../data/use-action.js';
import { useStart } from '../data/use-start.js';
import { runLink } from '../navigation/links.js';
import { AskFirst } from '../parts/ask-first.js';
import { Badge } from '../parts/badge.js';
import { Blocks } from '../parts/blocks.js';
import { Card } from '../parts/card.js';
import { Paged } from '../parts/paged.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { useRun } from './run-context.js';

const measured = <Badge tone="good">measured</Badge>;

/** What `retrial explain` has found about this run, and the way to ask it. */
export function MeasuredCauses(): ReactNode {
  const { report, where } = useRun();
  const question = questions.explanations(report.runId);
  const { data, mutate } = useAnswer(canAnswer(question) ? question : null, {
    // Written in place: SWR asks again for an interval that was 0 only when it is given a new function.
    refreshInterval: (latest?: { items: Explanation[] }) =>
      !snapshot && latest?.items.some(({ state }) => state === 'unfinished') ? retryMs : 0,
  });
  const items = data?.items ?? [];
  const isItself = items.some(({ runId }) => runId === report.runId);
  const hasFailures = report.variants.some(({ passes, scored }) => passes < scored);
  const mayAsk =
    useMayWrite() &&
    hasFailures &&
    report.progress.ending &&
    !(isItself || report.fork || report.importedFrom);
  return (
    <>
      {items.map((each) => (
        <Findings key={each.runId} explanation={each} where={where} />
      ))}
      {data && mayAsk && (
        <div className="row">
          <MeasureButton runId={report.runId} onStarted={mutate} />
          <span className="muted">
            Tries remedies on the failures, and looks for the step where each went wrong.
          </span>
        </div>
      )}
    </>
  );
}

function Findings({ explanation, where }: { explanation: Explanation; where: string[] }): ReactNode {
  const { runId, parent, variants, steps } = explanation;
  const about = (
    <>
      {visible(
        [...scopeOf(explanation), where.length > 0 && 'It covers all cases, whatever the filter.']
          .filter(Boolean)
          .join(' '),
      )}{' '}
      {!snapshot && <a href={runLink(runId, 'grid')}>Its attempts</a>}
    </>
  );
  const attemptCell = ({ case: id, variant, attempt, seq }: StepFinding) => {
    const name = visible(`${id}, ${variant} #${attempt}`);
    if (snapshot && snapshot.runId !== parent) return name;
    return <a href={runLink(parent, 'attempt', { case: id, variant, attempt, step: seq, where })}>{name}</a>;
  };
  return (
    <>
      {variants.map((each) => (
        <Card
          key={each.variant}
          title={visible(`What would fix ${each.variant}`)}
          about={about}
          controls={measured}
        >
          <Blocks title={`Remedies for ${each.variant}`} blocks={rescueBlocks(each)} />
        </Card>
      ))}
      {steps.length > 0 && (
        <Card
          title="Where it went wrong"
          about="The rates are of fresh attempts from just before and after the call."
          controls={measured}
        >
          <Paged items={steps} size={25} empty="">
            {(page) => (
              <Table
                name={`Steps found by ${runId}`}
                rows={page}
                fields={[
                  { title: 'Attempt', cell: attemptCell },
                  { title: 'No longer recovers after', cell: (each) => visible(describeStep(each)) },
                  { title: 'Pass before', className: 'figure', cell: ({ before }) => describeSide(before) },
                  { title: 'After', className: 'figure', cell: ({ after }) => describeSide(after) },
                ]}
              />
            )}
          </Paged>
        </Card>
      )}
    </>
  );
}

function MeasureButton({ runId, onStarted }: { runId: string; onStarted(): Promise<unknown> }): ReactNode {
  const startRun = useStart();
  const { act, failure } = useAction();
  const [forecast, setForecast] = useState<ExplainForecast>();
  const path = aboutRun(runId, 'explanations');
  const start = async (form: FormData) => {
    await startRun(path, { maxUsd: Number(form.get('cap')) || undefined });
    await onStarted();
  };
  return (
    <AskFirst
      button="Measure why"
      title="Measure why it fails"
      confirm="Start"
      onOpen={() => act(() => send<ExplainForecast>(`${path}/estimates`).then(setForecast))}
      onConfirm={start}
    >
      {forecast && (
        <Blocks
          title="Estimate"
          blocks={explainForecastBlocks(forecast).filter(({ type }) => type === 'paragraph')}
        />
      )}
      {failure}
      <label className="field">
        Spending cap, in dollars
        <input type="number" name="cap" min={0.01} step="any" required={Boolean(forecast?.usd)} />
      </label>
    </AskFirst>
  );
}
