import type { ReactNode } from 'react';
import type { ComparedSide, Comparison, Flip } from '../../../domain/report/comparison.js';
import type { Report } from '../../../domain/report/report.js';
import { formatPValue, formatScore, unitsOf } from '../../../domain/report/text.js';
import { useAttemptLink } from '../navigation/links.js';
import { Card } from '../parts/card.js';
import { Marks } from '../parts/marks.js';
import { Paged } from '../parts/paged.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { CaseLink } from './names.js';
import { useRun } from './run-context.js';
import { findingLooks } from './versus.js';

export function Flips({ comparison, baselines }: { comparison: Comparison; baselines: Report }): ReactNode {
  const attemptLink = useAttemptLink();
  const { report } = useRun();
  const { baseline, candidate, flipped, score } = comparison;
  const cellOf = (side: ComparedSide, { case: id }: Flip) =>
    (side === baseline ? baselines : report).cases
      .find((row) => row.id === id)
      ?.cells.find(({ variant }) => variant === side.variant);
  const marks = (role: string, side: ComparedSide) => ({
    title: role,
    head: (
      <>
        {role}
        <small>{visible(side.variant)}</small>
      </>
    ),
    cell: (flip: Flip) => {
      const { score: mean, example: attempt } = side === baseline ? flip.baseline : flip.candidate;
      if (mean !== undefined)
        return <a href={attemptLink({ ...side, case: flip.case, attempt })}>{formatScore(mean)}</a>;
      const cell = cellOf(side, flip);
      return cell && <Marks runId={side.runId} caseId={flip.case} cell={cell} />;
    },
  });
  const telling = (side: ComparedSide, flip: Flip, wanted: 'pass' | 'fail') => {
    const found = cellOf(side, flip)?.attempts.find(({ outcome }) => outcome === wanted);
    return found && { ...found, runId: side.runId, variant: side.variant, case: flip.case };
  };
  const why = (flip: Flip) => {
    const [loser, winner] = flip.difference < 0 ? [candidate, baseline] : [baseline, candidate];
    if (score !== undefined) {
      const example = (side: ComparedSide) => ({
        ...side,
        case: flip.case,
        attempt: (side === baseline ? flip.baseline : flip.candidate).example,
      });
      return <a href={attemptLink(example(loser), example(winner))}>Side by side</a>;
    }
    const [failed, passed] = [telling(loser, flip, 'fail'), telling(winner, flip, 'pass')];
    return (
      failed && (
        <span>
          <a href={attemptLink(failed, passed)}>Side by side</a>{' '}
          <span className="muted">{visible(failed.reason)}</span>
        </span>
      )
    );
  };
  return (
    <Card title="Cases that flipped" about="From the candidate's greatest loss to its greatest win.">
      <Paged items={flipped} empty="No case differs.">
        {(page) => (
          <Table
            name="Cases that flipped"
            className="stacks"
            rows={page}
            fields={[
              { title: 'Case', cell: (flip) => <CaseLink id={flip.case} /> },
              {
                title: score === undefined ? 'Points' : 'Change',
                cell: ({ difference }) => {
                  const { sign, tone } = findingLooks[difference < 0 ? 'worse' : 'better'];
                  return (
                    <span
                      className={`badge ${tone}`}
                    >{`${sign} ${unitsOf(comparison).format(difference)}`}</span>
                  );
                },
              },
              flipped.some(({ beyondLuck }) => beyondLuck) && {
                title: 'Beyond luck',
                cell: ({ beyondLuck, pValue }) => beyondLuck && `yes, p ${formatPValue(pValue)}`,
              },
              marks('Candidate', candidate),
              marks('Baseline', baseline),
              {
                title: score === undefined ? 'A failure beside a pass' : 'The lower beside the higher',
                className: 'wide',
                cell: why,
              },
            ]}
          />
        )}
      </Paged>
    </Card>
  );
}
