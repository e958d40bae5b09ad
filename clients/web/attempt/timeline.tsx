import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { formatMs, formatTokens, formatUsd, plural } from '../../../domain/report/text.js';
import { firstDifference } from '../../../domain/trace/first-difference.js';
import { viewOf } from '../../../kinds/views.js';
import { useParams } from '../navigation/place.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { type Filter, SearchBox, useFilter } from '../parts/controls.js';
import { Bar } from '../parts/interval.js';
import { Paged } from '../parts/paged.js';
import { Marked, Pre, patternOf, visible } from '../parts/text.js';
import { ForkButton } from './fork-button.js';
import { StepLink } from './step-link.js';
import { describeTokens, type Step, stepsOf } from './steps.js';
import type { Attempt, Parting } from './use-attempt.js';

const pageSize = 100;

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
  const { events, isLive, result, parting, beside } = attempt;
  const params = useParams();
  const [filter, filterControl] = useFilter(filters);
  const steps = useMemo(() => stepsOf(events), [events]);
  const sought = patternOf(params.get('q'));
  const matches = ({ name, summary, parts }: Step) =>
    !sought || [name, summary, ...parts.map(([, text]) => text)].some((text) => sought.test(text));
  const inCommon = steps.slice(0, parting ? sharedSteps(steps, parting) : 0);
  const isNamed = ({ seq }: Step) => String(seq) === params.get('step');
  const showsAll = sought || params.get('shared') !== undefined || inCommon.some(isNamed);
  const shared = showsAll ? 0 : inCommon.length;
  const differsAt = useMemo(() => beside && firstDifference(events, beside)?.seq, [events, beside]);
  const shown = steps.slice(shared).filter((step) => filter.fits(step) && matches(step));
  const slowest = steps.reduce((most, { ms = 0 }) => Math.max(most, ms), 1);
  const target = shown.findIndex(isNamed);
  const findings = result?.findings;
  const quoted = patternOf(findings && viewOf(findings)?.citedText?.(findings, Number(params.get('cite'))));
  // A live trace opens at its last page. It then stays on that page, so that it never moves under its reader.
  const [lastOnArrival] = useState(isLive ? steps.at(-1)?.seq : undefined);
  const start = Math.max(target < 0 ? shown.findIndex(({ seq }) => seq === lastOnArrival) : target, 0);
  const name = (step: Step | undefined) =>
    params.set({
      step: step?.seq,
      cite: undefined,
      // With no step named, the address must itself keep the steps that are on the page.
      ...(!step && { page: params.get('page') ?? Math.floor(start / pageSize) + 1 }),
      ...(inCommon.some(isNamed) && { shared: 'all' }),
    });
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
      {differsAt !== undefined && (
        <p className="muted">
          The two first differ at <StepLink seq={differsAt} />.
        </p>
      )}
      <Paged
        items={shown}
        size={pageSize}
        start={start}
        empty={steps.length > 0 ? 'No step fits.' : untraced}
      >
        {(page) => (
          <ol className="timeline">
            {page.map((step) => {
              const isTarget = step === shown[target];
              return (
                <Row
                  key={`${step.seq} ${step.name}`}
                  step={step}
                  attempt={attempt}
                  slowest={slowest}
                  isTarget={isTarget}
                  isFirstDifference={step.seq === differsAt}
                  onToggle={(isOpen) => (isOpen || isTarget) && name(isOpen ? step : undefined)}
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
  isFirstDifference: boolean;
  /** The reader opened or closed it. */
  onToggle(isOpen: boolean): void;
  pattern?: RegExp;
}

function Row({
  attempt,
  step,
  slowest,
  isTarget,
  isFirstDifference,
  onToggle,
  pattern,
}: RowProps): ReactNode {
  const { seq, kind, name, summary, failed, lost, kept, tokens, ms } = step;
  const [isOpen, setOpen] = useState(isTarget);
  const row = useRef<HTMLElement>(null);
  const wasOpenedByHand = useRef(false);
  const toggle = (open: boolean) => {
    // The browser also reports a change that the page itself made.
    if (open === isOpen) return;
    wasOpenedByHand.current = open;
    setOpen(open);
    onToggle(open);
  };
  useEffect(() => {
    if (isTarget) setOpen(true);
    else wasOpenedByHand.current = false;
  }, [isTarget]);
  useEffect(() => {
    if (!(isTarget && isOpen) || wasOpenedByHand.current) return;
    // Not while the reader types in the search box, which makes rows come and go.
    if (document.activeElement instanceof HTMLInputElement) return;
    row.current?.focus({ preventScroll: true });
    const quote = row.current?.parentElement?.querySelector('.body mark');
    (quote ?? row.current)?.scrollIntoView({ block: 'center' });
  }, [isTarget, isOpen]);
  return (
    <li className={`step ${kind}`} aria-current={isTarget ? 'step' : undefined}>
      <details open={isOpen} onToggle={(event) => toggle(event.currentTarget.open)}>
        <summary ref={row}>
          <span className="seq">{seq}</span>
          <span className="gist">
            <b>{visible(name)}</b>
            {isFirstDifference && <Badge tone="live">first difference</Badge>}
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
