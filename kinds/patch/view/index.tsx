import type { ReactNode } from 'react';
import type { KindView } from '../../../clients/web/attempt/kind-view.js';
import { Badge } from '../../../clients/web/parts/badge.js';
import { Card } from '../../../clients/web/parts/card.js';
import { Bar } from '../../../clients/web/parts/interval.js';
import { visible } from '../../../clients/web/parts/text.js';
import { plural } from '../../../domain/report/text.js';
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

const listTitles = { failToPass: 'Should start to pass', passToPass: 'Should still pass' };
const statusWords = { failed: 'failed', skipped: 'skipped', missing: 'did not run' };

function Tests({ failToPass, passToPass, problems, setAside }: TestFindings): ReactNode {
  const lists = [
    { title: listTitles.failToPass, ...failToPass },
    { title: listTitles.passToPass, ...passToPass },
  ].filter(({ of }) => of > 0);
  if (lists.length + setAside.length === 0) return null;
  const listed = failToPass.of + passToPass.of;
  const short = listed - failToPass.good - passToPass.good;
  return (
    <Card title="Hidden tests">
      {listed > 0 && (
        <p>
          {short > 0
            ? `It failed because ${plural(short, 'listed test')} did not pass:`
            : `It passed because ${listed === 1 ? 'the listed test' : `all ${plural(listed, 'listed test')}`} did.`}
        </p>
      )}
      <ul className="items">
        {problems.map(({ id, list, status }) => (
          <li key={`${list} ${id}`}>
            <span className="split">
              <code>{visible(id)}</code>
              <Badge tone="bad">{statusWords[status]}</Badge>
            </span>
            <small>{listTitles[list]}</small>
          </li>
        ))}
        {short > problems.length && <li>And {plural(short - problems.length, 'more test')}.</li>}
        {lists.map(({ title, good, of }) => (
          <li key={title} className="split">
            {title}
            <Badge tone={good === of ? 'good' : 'bad'}>{`${good} of ${of}`}</Badge>
          </li>
        ))}
      </ul>
      {listed > 0 && <small>Tests that are not listed, and the command's exit status, decide nothing.</small>}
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
