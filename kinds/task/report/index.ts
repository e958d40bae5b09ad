import type { KindReport } from '../../../domain/kind-parts.js';
import { tallies } from '../../../domain/report/charts/chart.js';
import { tagTerms } from './terms.js';

export const taskReport: KindReport = {
  charts: [
    {
      id: 'task-tags',
      title: 'Why tasks failed',
      about: "Failed attempts, by the rule's tag or a person's.",
      ...tallies(tagTerms, ({ findings }) =>
        findings?.kind === 'task' ? (findings.label?.tag ?? findings.failure) : undefined,
      ),
    },
  ],
};
