import { type Chart, tallies } from '../../../domain/report/charts/chart.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import { failureOf } from '../schema/findings.js';
import { effectTerms, tagTerms } from './terms.js';

const ofFailed = ({ outcome, findings }: AttemptResult) =>
  outcome === 'fail' && findings?.kind === 'triage' ? findings : undefined;

export const triageCharts: Chart[] = [
  {
    id: 'taxonomy',
    title: 'Triage failures',
    about: "Failed attempts by tag. A person's tag overrules the rule's.",
    ...tallies(tagTerms, (result) => failureOf(ofFailed(result) ?? {})),
  },
  {
    id: 'precedents',
    title: 'Would past threads have helped?',
    about: "Failed attempts, by the judge's view of what the nearest past threads would have done.",
    ...tallies(effectTerms, (result) => ofFailed(result)?.precedents?.effect),
  },
];
