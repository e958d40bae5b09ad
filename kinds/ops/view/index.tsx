import type { ReactNode } from 'react';
import type { KindView } from '../../../clients/web/attempt/kind-view.js';
import { Badge } from '../../../clients/web/parts/badge.js';
import { Card } from '../../../clients/web/parts/card.js';
import type { OpsFindings } from '../schema/findings.js';

export const opsView: KindView<OpsFindings> = { Cards: ({ findings }) => <OpsChecks {...findings} /> };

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
