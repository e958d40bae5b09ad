import { type ReactNode, useState } from 'react';
import { plural } from '../../../domain/report/text.js';
import { Card } from '../parts/card.js';
import { visible } from '../parts/text.js';
import type { Attempt } from './use-attempt.js';

const fewLines = 1500;

/** The first that fits. A diff is coloured line by line and never parsed, so a broken one still shows as it is. */
const lineKinds: [RegExp, string][] = [
  [/^diff /, 'file'],
  [/^(index |--- (a\/|\/dev\/null)|\+\+\+ (b\/|\/dev\/null))/, 'meta'],
  [/^@@/, 'hunk'],
  [/^\+/, 'added'],
  [/^-/, 'removed'],
];

export function Diffs({ patch, reference }: Attempt): ReactNode {
  return (
    <div className="columns">
      <Card title="The agent's diff">
        <Diff text={patch} empty={patch === undefined ? 'It has not finished.' : 'It changed nothing.'} />
      </Card>
      <Card title="The reference">
        <Diff text={reference} empty="This case has none." />
      </Card>
    </div>
  );
}

function Diff({ text, empty }: { text?: string; empty: string }): ReactNode {
  const [most, setMost] = useState(fewLines);
  if (!text) return <p className="empty">{empty}</p>;
  const lines = visible(text).trimEnd().split('\n');
  return (
    <>
      <pre className="diff">
        {lines.slice(0, most).map((line, index) => (
          <span key={index} className={lineKinds.find(([pattern]) => pattern.test(line))?.[1]}>
            {`${line}\n`}
          </span>
        ))}
      </pre>
      {lines.length > most && (
        <button type="button" onClick={() => setMost(most * 4)}>
          Show more of the remaining {plural(lines.length - most, 'line')}
        </button>
      )}
    </>
  );
}
