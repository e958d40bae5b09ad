import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { formatMs, formatTokens, formatUsd, plural } from '../../../domain/report/text.js';
import { viewOf } from '../../../kinds/views.js';
import { useParams } from '../navigation/place.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { type Filter, SearchBox, useFilter } from '../parts/controls.js';
import { Bar } from '../parts/interval.js';
import { Paged } from '../parts/paged.js';
import { Marked, Pre, patternOf, visible } from '../parts/text.js';
import { ForkButton } from './fork-button.js';
import { describeTokens, type Step, stepsOf } from './steps.js';
import type { Attempt, Parting } from './use-attempt.js';

const filters: Filter<Step>[] = [
  { title: 'Model', fits: ({ kind }) => kind === 'model' },
  { title: 'Tools', fits: ({ kind }) => kind === 'tool' },
  { title: 'Errors', fits: ({ failed }) => failed === true },
];

/** How many steps come before a fork and its parent part. */
function sharedSteps(steps: Step[], { at, isFork }: Parting): number {
  if (at === 0) return 0;
  const isOwn = ({ kept, kind, callsBefore }: Step) =>
    isFork ? !kept : callsBefore >= at && kind !== 'tool';
  const first = steps.findIndex(isOwn);
  return first < 0 ? steps.length : first;
}

export function Timeline(attempt: Attempt): ReactNode {
  const { events, isLive, result, parting } = attempt;
  const params = useParams();
  const [filter, filterControl] = useFilter(filters);
  const steps = useMemo(() => stepsOf(events), [events]);
  const sought = patternOf(params.get('q'));
  const matches = ({ name, summary, parts }: Step) =>
    !sought || [name, summary, ...parts.map(([, text]) => text)].some((text) => sought.test(text));
  const showsAll = sought || (params.get('step') ?? params.get('shared')) !== undefined;
  const shared = parting && !showsAll ? sharedSteps(steps, parting) : 0;
  const shown = steps.slice(shared).filter((step) => filter.fits(step) && matches(step));
  const slowest = steps.reduce((most, { ms = 0 }) => Math.max(most, ms), 1);
  const target = shown.findIndex(({ seq }) => String(seq) === params.get('step'));
  const findings = result?.findings;
  const quoted = patternOf(findings && viewOf(findings)?.citedText?.(findings, Number(params.get('cite'))));
  const [wasLive] = useState(isLive);
  const untraced = isLive ? 'Its steps will appear here as they happen.' : 'No steps were recorded.';
  return (
    <Card
      title="Steps"
      about={
        shown.length < steps.length
          ? `${shown.length} of ${plural(steps.length, 'step')}`
          : plural(steps.length, 'step')
      }
      controls={
        steps.length > 0 && (
          <>
            <SearchBox label="Search the steps" />
            {filterControl}
          </>
        )
      }
    >
      {shared > 0 && (
        <p className="muted">
          From where the two part.{' '}
          <a href={params.href({ shared: 'all' })}>Show the {plural(shared, 'earlier step')}</a>
        </p>
      )}
      <Paged
        items={shown}
        size={100}
        start={target < 0 && wasLive ? shown.length - 1 : Math.max(target, 0)}
        empty={steps.length > 0 ? 'No step fits.' : untraced}
      >
        {(page) => (
          <ol className="timeline">
            {page.map((step) => {
              const isTarget = step === shown[target];
              return (
                <Row
                  key={step.seq}
                  step={step}
                  attempt={attempt}
                  slowest={slowest}
                  isTarget={isTarget}
                  pattern={sought ?? (isTarget ? quoted : undefined)}
                />
              );
            })}
          </ol>
        )}
      </Paged>
    </Card>
  );
}

interface RowProps {
  attempt: Attempt;
  step: Step;
  slowest: number;
  /** The address names this step. */
  isTarget: boolean;
  pattern?: RegExp;
}

function Row({ attempt, step, slowest, isTarget, pattern }: RowProps): ReactNode {
  const { seq, kind, name, summary, failed, lost, kept, tokens, ms } = step;
  const [isOpen, setOpen] = useState(isTarget);
  const row = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isTarget) setOpen(true);
  }, [isTarget]);
  useEffect(() => {
    if (!(isTarget && isOpen)) return;
    // Not while the reader types in the search box, which makes rows come and go.
    if (document.activeElement instanceof HTMLInputElement) return;
    row.current?.focus({ preventScroll: true });
    const quote = row.current?.parentElement?.querySelector('.body mark');
    (quote ?? row.current)?.scrollIntoView({ block: 'center' });
  }, [isTarget, isOpen]);
  return (
    <li className={`step ${kind}`} aria-current={isTarget ? 'step' : undefined}>
      <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary ref={row}>
          <span className="seq">{seq}</span>
          <span className="gist">
            <b>{visible(name)}</b>
            {failed && <Badge tone="bad">failed</Badge>}
            {lost && <Badge tone="warn">lost try</Badge>}
            {kept && <Badge>kept</Badge>}
            <span>
              <Marked text={summary.slice(0, 200)} pattern={pattern} />
            </span>
          </span>
          <span className="cost">
            {tokens && `${formatTokens(tokens.input)} → ${formatTokens(tokens.output)}`}
          </span>
          <span className="time">
            {ms !== undefined && (
              <>
                {formatMs(ms)}
                <Bar length={ms / slowest} />
              </>
            )}
          </span>
        </summary>
        {isOpen && <Body attempt={attempt} step={step} pattern={pattern} />}
      </details>
    </li>
  );
}

function Body({ attempt, step, pattern }: Pick<RowProps, 'attempt' | 'step' | 'pattern'>): ReactNode {
  const { seq, parts, tokens, usd, lost, callsBefore } = step;
  const link = useParams().href({ step: seq, cite: undefined });
  return (
    <div className="body">
      {parts.map(([title, text], index) => (
        <div key={index}>
          <h3>{visible(title)}</h3>
          <Pre text={text} pattern={pattern} />
        </div>
      ))}
      <p className="dotted muted">
        {tokens && <span>{describeTokens(tokens)}</span>}
        {typeof usd === 'number' && <span>{formatUsd(usd)}</span>}
        <a href={link}>Link to step {seq}</a>
      </p>
      {!lost && (
        <div className="row">
          <ForkButton attempt={attempt} at={callsBefore} />
        </div>
      )}
    </div>
  );
}
