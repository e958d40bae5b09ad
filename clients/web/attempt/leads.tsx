import type { ReactNode } from 'react';
import { viewOf } from '../../../kinds/views.js';
import { Card } from '../parts/card.js';
import { visible } from '../parts/text.js';
import { StepLink } from './step-link.js';
import { type Step, stepsOf } from './steps.js';
import type { Attempt } from './use-attempt.js';

export function Leads(attempt: Attempt): ReactNode {
  const leads = attempt.result && attempt.result.outcome !== 'pass' ? leadsOf(attempt) : [];
  if (leads.length === 0) return null;
  return (
    <div className="aside">
      <Card title="Where to look">
        <ul className="items">
          {leads.map(([why, { seq, name, summary }]) => (
            <li key={seq}>
              <StepLink seq={seq}>
                {why}: {visible(name)}
              </StepLink>
              <small className="clipped">
                step {seq}
                {summary && ` · ${visible(summary.slice(0, 200))}`}
              </small>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}

/** The steps that the grader names, and those that most often explain a failure. */
function leadsOf({ events, result }: Attempt): [why: string, step: Step][] {
  const steps = stepsOf(events).filter(({ lost }) => !lost);
  const findings = result?.findings;
  const named = (findings && viewOf(findings)?.stepsBehind?.(findings).slice(0, 5)) ?? [];
  const tag = findings && viewOf(findings)?.tags?.(findings).label ? "the rule's tag" : 'the tag';
  const tools = steps.filter(({ kind }) => kind === 'tool');
  const outputs = steps.filter(({ kind }) => kind === 'output');
  const leads: (readonly [string, Step | undefined])[] = [
    ...named.map((seq) => [`Behind ${tag}`, steps.find((step) => step.seq === seq)] as const),
    ['Stopped', steps.findLast(({ kind, failed }) => kind === 'other' && failed)],
    ['Last tool error', tools.findLast(({ failed }) => failed)],
    ['Last edit', tools.findLast(({ name }) => /edit|write|patch/i.test(name))],
    ['Last tool call', tools.at(-1)],
    ['Output', outputs.findLast(({ failed }) => failed) ?? outputs.at(-1)],
  ];
  return leads.flatMap(([why, step], index) =>
    step && leads.findIndex((lead) => lead[1] === step) === index ? [[why, step]] : [],
  );
}
