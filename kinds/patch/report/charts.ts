import { type Chart, means, tallies } from '../../../domain/report/charts/chart.js';
import { formatNumber } from '../../../domain/report/text.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import { causeTerms, dimensionTerms, flagTerms, funnelTerms } from './terms.js';

const found = ({ findings }: AttemptResult) => (findings?.kind === 'patch' ? findings : undefined);

function funnelChart(id: 'files' | 'functions'): Chart {
  return {
    id,
    title: `Funnel: ${id}`,
    about: `The ${id} that the reference changes, by how far the agent got with each.`,
    ...tallies(funnelTerms, (result) =>
      found(result)
        ?.funnel.filter(({ symbol }) => (symbol === undefined) === (id === 'files'))
        .map(({ step }) => step),
    ),
  };
}

export const patchCharts: Chart[] = [
  {
    id: 'causes',
    title: 'Retrieval, scope or reasoning',
    about: 'Failed patches, where the diff and the trace can tell why.',
    ...tallies(causeTerms, (result) =>
      result.outcome === 'fail' ? (found(result)?.label?.tag ?? found(result)?.cause) : undefined,
    ),
  },
  funnelChart('files'),
  funnelChart('functions'),
  {
    id: 'rubric',
    title: 'Rubric scores',
    about: 'The mean level against the reference, from 0 to 4.',
    scale: 4,
    ...means(dimensionTerms, (result, dimension) => found(result)?.rubric[dimension]?.level, {
      format: (level) => formatNumber(level, 1),
      first: 'lowest',
    }),
  },
  {
    id: 'habits',
    title: 'Habits',
    about: 'Attempts that show each, whether they passed or not.',
    ...tallies(flagTerms, (result) => [...new Set(found(result)?.flags.map(({ flag }) => flag))]),
  },
];
