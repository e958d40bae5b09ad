import type { ReactNode } from 'react';
import { Card } from '../../../clients/web/parts/card.js';
import { visible } from '../../../clients/web/parts/text.js';
import type { TaskFindings } from '../schema/case.js';

/** What a Harbor task's verifier gave, step by step. */
export function Rewards({ steps = [] }: TaskFindings): ReactNode {
  if (steps.length === 0) return null;
  return (
    <Card title="Rewards">
      <ul className="items">
        {steps.map(({ name, rewards, remark }) => (
          <li key={name ?? ''}>
            {name && <strong>{visible(name)}</strong>}
            {Object.entries(rewards).map(([reward, amount]) => (
              <span key={reward} className="split">
                {visible(reward)} <span>{amount}</span>
              </span>
            ))}
            {remark && <small>{visible(remark)}</small>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
