import type { ReactNode } from 'react';
import { viewOf } from '../../../kinds/views.js';
import type { Attempt } from './use-attempt.js';

/** What the grader found, beside the timeline. */
export function Findings(attempt: Attempt): ReactNode {
  const findings = attempt.result?.findings;
  const Cards = findings && viewOf(findings)?.Cards;
  return <div className="stack aside">{Cards && <Cards subject={attempt} findings={findings} />}</div>;
}
