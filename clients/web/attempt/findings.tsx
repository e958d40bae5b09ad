import type { ReactNode } from 'react';
import type { OpsFindings } from '../../../kinds/ops/schema/findings.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { PatchFindingCards } from '../../../kinds/patch/view/index.js';
import { TriageFindingCards } from '../../../kinds/triage/view/index.js';
import type { Attempt } from './use-attempt.js';

/** What the grader found, beside the timeline. */
export function Findings(attempt: Attempt): ReactNode {
  const findings = attempt.result?.findings;
  return (
    <div className="stack aside">
      {findings?.kind === 'patch' && <PatchFindingCards {...findings} />}
      {findings?.kind === 'triage' && <TriageFindingCards subject={attempt} findings={findings} />}
      {findings?.kind === 'ops' && <OpsChecks {...findings} />}
    </div>
  );
}

function OpsChecks({ provider, verifierPassed, expectMet, cliExpectMet }: OpsFindings): ReactNode {
  const checks = Object.entries({
    Verifier: verifierPassed,
    'Expected answer': expectMet,
    'Expected commands': cliExpectMet,
  }).filter(([, passed]) => passed !== undefined);
  if (checks.length === 0) return null;
  return (
    <Card title="Checks" about={`Cluster: ${provider}`}>
      <ul className="items">
        {checks.map(([name, passed]) => (
          <li key={name} className="split">
            {name} <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'passed' : 'failed'}</Badge>
          </li>
        ))}
      </ul>
    </Card>
  );
}
