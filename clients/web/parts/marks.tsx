import type { ReactNode } from 'react';
import type { Cell } from '../../../domain/report/cell.js';
import { oneLine } from '../../../domain/report/text.js';
import { useAttemptLink } from '../navigation/links.js';
import { outcomeTones, signs } from './badge.js';

/** A mark for each attempt of one variant at one case, leading to that attempt. */
export function Marks({ runId, caseId, cell }: { runId: string; caseId: string; cell: Cell }): ReactNode {
  const { variant, attempts, missing, stability } = cell;
  const attemptLink = useAttemptLink();
  const link = (attempt: number) => attemptLink({ runId, case: caseId, variant, attempt });
  const made = attempts.map(({ attempt, outcome, extra, reason }) => ({
    attempt,
    className: `mark ${outcomeTones[outcome]}${extra ? ' extra' : ''}`,
    sign: signs[outcomeTones[outcome]],
    name: `${extra ? 'Extra attempt' : 'Attempt'} ${attempt}: ${outcome}`,
    reason: oneLine(reason, 200),
  }));
  const awaited = Array.from({ length: attempts.length + missing }, (_, index) => index + 1)
    .filter((attempt) => !attempts.some((each) => each.attempt === attempt))
    .slice(0, missing)
    .map((attempt) => ({
      attempt,
      className: 'mark',
      sign: '·',
      name: `Attempt ${attempt}: not ended`,
      reason: '',
    }));
  return (
    <span className={stability === 'flaky' ? 'marks flaky' : 'marks'}>
      {[...made, ...awaited]
        .sort((a, b) => a.attempt - b.attempt)
        .map(({ attempt, className, sign, name, reason }) => (
          <a
            key={attempt}
            href={link(attempt)}
            className={className}
            aria-label={name}
            title={`${name}\n${reason}`}
          >
            {sign}
          </a>
        ))}
    </span>
  );
}

export function MarksKey(): ReactNode {
  return (
    <p className="key">
      {Object.entries(outcomeTones).map(([outcome, tone]) => (
        <span key={outcome}>
          <span className={`mark ${tone}`} aria-hidden="true">
            {signs[tone]}
          </span>
          {outcome}
        </span>
      ))}
      <span>
        <span className="marks flaky" aria-hidden="true">
          <span className="mark good">{signs.good}</span>
          <span className="mark bad">{signs.bad}</span>
        </span>
        flaky
      </span>
      <span>
        <span className="mark good extra" aria-hidden="true">
          {signs.good}
        </span>
        extra, in no rate
      </span>
    </p>
  );
}
