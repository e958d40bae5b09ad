import type { ReactNode } from 'react';
import type { KindView } from '../../../clients/web/attempt/kind-view.js';
import { Badge } from '../../../clients/web/parts/badge.js';
import { Card } from '../../../clients/web/parts/card.js';
import { visible } from '../../../clients/web/parts/text.js';
import { tagTerms } from '../report/terms.js';
import type { TaskFindings } from '../schema/case.js';
import { Rewards } from './rewards.js';

export const taskView: KindView<TaskFindings> = {
  Cards: ({ findings }) => (
    <>
      <Checks {...findings} />
      <Rewards {...findings} />
    </>
  ),
  tags: ({ failure, label }) => ({ terms: tagTerms, rule: failure, label }),
};

function Checks({ answer, checks }: TaskFindings): ReactNode {
  if (checks.length === 0) return null;
  return (
    <Card title="Checks">
      <ul className="items">
        <li>
          It answered
          <small>{answer ? visible(answer) : 'nothing'}</small>
        </li>
        {checks.map(({ check, holds, detail }, at) => (
          <li key={at}>
            <span className="split">
              {visible(check)}
              {holds === undefined ? (
                <Badge>not decided</Badge>
              ) : (
                <Badge tone={holds ? 'good' : 'bad'}>{holds ? 'met' : 'not met'}</Badge>
              )}
            </span>
            {detail && <small>{visible(detail)}</small>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
