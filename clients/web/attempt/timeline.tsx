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
import { describeTokens, type Step, stepsOf } from './steps.js';
import type { Attempt } from './use-attempt.js';

const filters: Filter<Step>[] = [
  { title: 'Model', fits: ({ kind }) => kind === 'model' },
  { title: 'Tools', fits: ({ kind }) => kind === 'tool' },
  { title: 'Errors', fits: ({ failed }) => failed === true },
];

export function Timeline({ events, isLive, result }: Attempt): ReactNode {
  const params = useParams();
  const [filter, filterControl] = useFilter(filters);
  const steps = useMemo(() => stepsOf(events), [events]);
  const sought = patternOf(params.get('q'));
  const matches = ({ name, summary, parts }: Step) =>
    !sought || [name, summary, ...parts.map(([, text]) => text)].some((text) => sought.test(text));
  const shown = steps.filter((step) => filter.fits(step) && matches(step));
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
  step: Step;
  slowest: number;
  /** The address names this step. */
  isTarget: boolean;
  pattern?: RegExp;
}

function Row({ step, slowest, isTarget, pattern }: RowProps): ReactNode {
  const { seq, kind, name, summary, failed, lost, tokens, ms } = step;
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
        {isOpen && <Body step={step} pattern={pattern} />}
      </details>
    </li>
  );
}

function Body({ step: { seq, parts, tokens, usd }, pattern }: Pick<RowProps, 'step' | 'pattern'>): ReactNode {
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
    </div>
  );
}
