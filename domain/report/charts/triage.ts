import type { AttemptResult } from '../../runs/result.js';
import { failureOf } from '../../triage/findings.js';
import { type Chart, tallies } from './chart.js';

const ofFailed = ({ outcome, findings }: AttemptResult) =>
  outcome === 'fail' && findings?.kind === 'triage' ? findings : undefined;

export const triageCharts: Chart[] = [
  {
    id: 'taxonomy',
    title: 'Triage failures',
    about: "Failed attempts by tag. A person's tag overrules the rule's.",
    columns: tallies(
      {
        over_claim: ['over_claim', 'Claimed more than its evidence shows'],
        under_claim: ['under_claim', 'Had the evidence, and said unknown'],
        wrong_table: ['wrong_table', 'Never reached the evidence'],
        wrong_verdict: ['wrong_verdict', 'Had the evidence, and misread it'],
        no_ground: ['no_ground', 'No verdict, or one that cites nothing'],
        format: ['format', 'Right verdict in the wrong shape'],
      },
      (result) => failureOf(ofFailed(result) ?? {}),
    ),
  },
  {
    id: 'precedents',
    title: 'Would past threads have helped?',
    about: "Failed attempts, by the judge's view of what the nearest past threads would have done.",
    columns: tallies(
      { fixed: ['Fixed it'], nothing: ['Nothing'], worse: ['Made it worse'] },
      (result) => ofFailed(result)?.precedents?.effect,
    ),
  },
];
