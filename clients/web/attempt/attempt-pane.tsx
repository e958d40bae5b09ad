import type { ReactNode } from 'react';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import {
  formatMs,
  formatNumber,
  formatScore,
  formatTokens,
  formatUsd,
  plural,
} from '../../../domain/report/text.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import { viewOf } from '../../../kinds/views.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered, Awaited } from '../data/answered.js';
import { canAnswer } from '../data/source.js';
import { runLink, useWhere } from '../navigation/links.js';
import { useParams, usePlace } from '../navigation/place.js';
import { Badge, OutcomeBadge } from '../parts/badge.js';
import { Warnings } from '../parts/blocks.js';
import { Card } from '../parts/card.js';
import { Tabs } from '../parts/controls.js';
import { TemporalLink } from '../parts/page-head.js';
import { Pre, visible } from '../parts/text.js';
import { StateBadge } from '../runs/progress.js';
import { Diffs } from './diffs.js';
import { Leads } from './leads.js';
import { cutTitle } from './steps.js';
import { TagCard } from './tag-card.js';
import { Task } from './task.js';
import { Timeline } from './timeline.js';
import { type Attempt, type Parting, useAttempt, useStored } from './use-attempt.js';

const tabs: { title: string; applies(attempt: Attempt): boolean; View(attempt: Attempt): ReactNode }[] = [
  { title: 'Timeline', applies: () => true, View: Story },
  { title: 'Diff', applies: ({ patch, reference }) => (patch ?? reference) !== undefined, View: Diffs },
  { title: 'Output', applies: ({ events }) => events.some(({ type }) => type === 'output'), View: Outputs },
  { title: 'Task', applies: ({ task }) => task !== undefined, View: Task },
];

interface PaneProps {
  subject: AttemptRef;
  /** The attempt in the other pane. */
  beside?: AttemptRef;
  parting?: Parting;
}

export function AttemptPane({ subject, beside, parting }: PaneProps): ReactNode {
  return (
    <div className="pane stack">
      {canAnswer(questions.attempt(subject)) ? (
        <Whole subject={subject} beside={beside} parting={parting} />
      ) : (
        <Untraced subject={subject} />
      )}
    </div>
  );
}

function Whole({ subject, beside, parting }: PaneProps): ReactNode {
  const params = useParams();
  const { attempt, error } = useAttempt(subject);
  const other = useStored(beside).trace.data;
  if (!attempt) return <Awaited error={error} />;
  const { result, runState, events, uiUrl } = attempt;
  const offered = tabs.filter(({ applies }) => applies(attempt));
  const { title: chosen, View = Story } =
    offered.find(({ title }) => title === params.get('tab')) ?? offered[0] ?? {};
  return (
    <>
      <Heading subject={subject} result={result}>
        {!result && <Unended {...attempt} />}
        {result?.extra && <Badge>extra, in no rate</Badge>}
        <TemporalLink url={uiUrl} />
      </Heading>
      {runState === 'interrupted' && (
        <p className="notice warn">
          Nothing is working on its run. To go on: <code>retrial resume {subject.runId}</code>
        </p>
      )}
      {result && events.length > 0 && <Effort {...result} />}
      <Warnings title="Caveats" items={result?.caveats ?? []} />
      <div className="toolbar">
        <Tabs
          name={`Views of ${subject.variant} #${subject.attempt} in ${subject.runId}`}
          tabs={offered.map(({ title }) => ({
            title,
            href: params.href({ tab: title }),
            current: title === chosen,
          }))}
        />
      </div>
      <View {...attempt} parting={parting} beside={other?.items} />
    </>
  );
}

/** An attempt with no result is in the state of its run, once it has started. */
function Unended({ events, runState }: Attempt): ReactNode {
  if (events.length === 0) return <Badge>{runState === 'finished' ? 'not made' : 'not started'}</Badge>;
  if (runState === undefined || runState === 'finished') return <Badge>not ended</Badge>;
  if (runState === 'waiting') return <Badge tone="warn">waiting for a worker</Badge>;
  return <StateBadge state={runState} />;
}

function Untraced({ subject }: { subject: AttemptRef }): ReactNode {
  return (
    <Answered question={questions.report(subject.runId)}>
      {({ cases }) => {
        const cell = cases
          .find(({ id }) => id === subject.case)
          ?.cells.find(({ variant }) => variant === subject.variant);
        return (
          <>
            <Heading
              subject={subject}
              result={cell?.attempts.find(({ attempt }) => attempt === subject.attempt)}
            />
            <p className="empty">
              This export has no trace of it. Traces are included with <code>--traces</code>.
            </p>
          </>
        );
      }}
    </Answered>
  );
}

interface HeadingProps {
  subject: AttemptRef;
  result?: Pick<AttemptResult, 'outcome' | 'reason'> | null;
  children?: ReactNode;
}

function Heading({ subject: { runId, variant, attempt }, result, children }: HeadingProps): ReactNode {
  // Across runs, two attempts side by side often have the same variant and number.
  const { path, query } = usePlace();
  const where = useWhere();
  const isAcrossRuns = (query.get('b.run') ?? runId) !== path[1];
  return (
    <div className="stack close">
      <div className="row">
        <h2 className="subject">
          <a
            className="name"
            href={runLink(runId, 'variant', { variant, where: runId === path[1] ? where : [] })}
          >
            {visible(variant)}
          </a>{' '}
          <span className="muted">
            #{attempt}
            {isAcrossRuns && ` of ${runId}`}
          </span>
        </h2>
        {result && <OutcomeBadge outcome={result.outcome} />}
        {children}
      </div>
      {result && <p className="reason">{visible(result.reason)}</p>}
    </div>
  );
}

function Effort({ ms, waitedMs, agent, toolCalls, tries, inheritedFrom }: AttemptResult): ReactNode {
  return (
    <p className="dotted muted">
      <span>{formatMs(ms)}</span>
      {waitedMs > 0 && <span>{formatMs(waitedMs)} waiting</span>}
      {agent.calls > 0 && <span>{plural(agent.calls, 'model call')}</span>}
      <span>{plural(toolCalls, 'tool call')}</span>
      {agent.calls > 0 && <span>{formatTokens(agent.input + agent.output)} tokens</span>}
      {agent.calls > 0 && <span>{agent.usd === null ? 'price unknown' : formatUsd(agent.usd)}</span>}
      <span>{tries === 1 ? '1 try' : `${formatNumber(tries)} tries`}</span>
      {inheritedFrom && <span>made in run {inheritedFrom}</span>}
    </p>
  );
}

function Story(attempt: Attempt): ReactNode {
  return (
    <div className="story">
      <Leads {...attempt} />
      <Timeline {...attempt} />
      <Findings {...attempt} />
    </div>
  );
}

function Outputs({ events }: Attempt): ReactNode {
  return events
    .filter((event) => event.type === 'output')
    .reverse()
    .map(({ seq, source, text, exitCode, cutBytes, try: which }) => (
      <Card
        key={seq}
        title={visible(source)}
        about={cutTitle(`Step ${seq}, try ${which}`, { cutBytes })}
        controls={
          typeof exitCode === 'number' && (
            <Badge tone={exitCode === 0 ? 'good' : 'bad'}>exit {exitCode}</Badge>
          )
        }
      >
        <Pre text={text} />
      </Card>
    ));
}

/** What the grader found, beside the timeline. */
function Findings(attempt: Attempt): ReactNode {
  const findings = attempt.result?.findings;
  const view = findings && viewOf(findings);
  const Cards = view?.Cards;
  const tags = findings && attempt.result?.outcome === 'fail' && view?.tags?.(findings);
  const scores = Object.entries(attempt.result?.scores ?? {});
  return (
    <div className="stack aside">
      {tags && <TagCard subject={attempt} {...tags} />}
      {findings && Cards && <Cards subject={attempt} findings={findings} />}
      {scores.length > 0 && (
        <Card title="Scores">
          <ul className="items">
            {scores.map(([name, value]) => (
              <li key={name} className="split">
                {visible(name)} <b>{formatScore(value)}</b>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}
