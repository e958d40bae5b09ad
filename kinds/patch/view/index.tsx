import type { ReactNode } from 'react';
import type { KindView } from '../../../clients/web/attempt/kind-view.js';
import { Badge } from '../../../clients/web/parts/badge.js';
import { Card } from '../../../clients/web/parts/card.js';
import { Bar } from '../../../clients/web/parts/interval.js';
import { visible } from '../../../clients/web/parts/text.js';
import { causeTerms, dimensionTerms, flagTerms, funnelTerms } from '../report/terms.js';
import type { PatchFindings, Rubric, TestFindings } from '../schema/findings.js';

export const patchView: KindView<PatchFindings> = {
  Cards: ({ findings }) => <PatchFindingCards {...findings} />,
  tags: ({ cause, label }) => ({ terms: causeTerms, rule: cause, label }),
};

function PatchFindingCards({ tests, rubric, ownRubric, funnel, flags }: PatchFindings): ReactNode {
  return (
    <>
      {tests && <Tests {...tests} />}
      {funnel.length + flags.length > 0 && (
        <Card title="What the reference changes">
          <ul className="items">
            {funnel.map(({ path, symbol, step }) => (
              <li key={`${path} ${symbol}`} className={symbol ? 'split inner' : 'split'}>
                <code>{visible(symbol ?? path)}</code>
                <Badge tone={step === 'changed' ? 'good' : 'plain'}>{funnelTerms[step][0]}</Badge>
              </li>
            ))}
            {flags.map(({ flag, detail }) => (
              <li key={flag + detail}>
                <Badge tone="warn">{flagTerms[flag][0]}</Badge>
                <small>{visible(detail)}</small>
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Scores rubric={rubric} ownRubric={ownRubric} />
    </>
  );
}

function Tests({ failToPass, passToPass, problems, setAside }: TestFindings): ReactNode {
  const lists = [
    { title: 'Should start to pass', ...failToPass },
    { title: 'Should still pass', ...passToPass },
  ].filter(({ of }) => of > 0);
  if (lists.length + setAside.length === 0) return null;
  return (
    <Card title="Hidden tests">
      <ul className="items">
        {lists.map(({ title, good, of }) => (
          <li key={title} className="split">
            {title}
            <Badge tone={good === of ? 'good' : 'bad'}>{`${good} of ${of}`}</Badge>
          </li>
        ))}
        {problems.map(({ id, status }) => (
          <li key={id} className="split">
            <code>{visible(id)}</code>
            <span className="muted">{status}</span>
          </li>
        ))}
      </ul>
      {setAside.length > 0 && <small>Its changes to {visible(setAside.join(', '))} did not count.</small>}
    </Card>
  );
}

function Scores({ rubric, ownRubric = {} }: Pick<PatchFindings, 'rubric' | 'ownRubric'>): ReactNode {
  const scores = (Object.keys(dimensionTerms) as (keyof Rubric)[]).flatMap((dimension) => {
    const score = rubric[dimension];
    return score ? { ...score, title: dimensionTerms[dimension][0] } : [];
  });
  scores.push(...Object.entries(ownRubric).map(([title, score]) => ({ ...score, title })));
  if (scores.length === 0) return null;
  return (
    <Card title="Rubric">
      <ul className="items">
        {scores.map(({ title, level, reason, votes = [] }) => (
          <li key={title}>
            <span className="split">
              <b>{title}</b>
              <span className="reading level">
                {level} of 4 <Bar length={level / 4} />
              </span>
            </span>
            {votes.length < 2 && <small>{visible(reason)}</small>}
            {votes.length > 1 &&
              votes.map((vote) => (
                <small key={vote.judge}>{visible(`${vote.judge} gave ${vote.level}: ${vote.reason}`)}</small>
              ))}
          </li>
        ))}
      </ul>
    </Card>
  );
}
