import type { AttemptResult } from '../../runs/result.js';
import { formatNumber } from '../text.js';
import { type Chart, means, tallies } from './chart.js';

const found = ({ findings }: AttemptResult) => (findings?.kind === 'patch' ? findings : undefined);

function funnelChart(id: 'files' | 'functions'): Chart {
  return {
    id,
    title: `Funnel: ${id}`,
    about: `The ${id} that the reference changes, by how far the agent got with each.`,
    columns: tallies(
      {
        unseen: ['Never seen'],
        surfaced: ['Surfaced', 'In a search or a listing, but not read'],
        read: ['Read', 'But left as it was'],
        changed: ['Changed'],
        untraced: ['Not changed', 'And there is no trace to say more'],
      },
      (result) =>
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
    columns: tallies(
      {
        retrieval: ['Retrieval', 'Read none of the right code'],
        scope: ['Scope', 'Changed some of the right places, and stopped'],
        reasoning: ['Reasoning', 'Reached the right code, and got it wrong'],
      },
      (result) => (result.outcome === 'fail' ? found(result)?.cause : undefined),
    ),
  },
  funnelChart('files'),
  funnelChart('functions'),
  {
    id: 'rubric',
    title: 'Rubric scores',
    about: 'The mean level against the reference, from 0 to 4.',
    scale: 4,
    columns: means(
      {
        files: ['Files'],
        location: ['Location'],
        mechanism: ['Mechanism'],
        tests: ['Tests'],
        completeness: ['Completeness'],
      },
      (result, dimension) => found(result)?.rubric[dimension]?.level,
      { format: (level) => formatNumber(level, 1), first: 'lowest' },
    ),
  },
  {
    id: 'habits',
    title: 'Habits',
    about: 'Attempts that show each, whether they passed or not.',
    columns: tallies(
      {
        new_abstraction: ['New abstraction', 'Where the reference adds none'],
        tests_added_not_updated: ['Tests added, not updated'],
        skipped_search: ['Skipped search', 'Had an index, and started elsewhere'],
      },
      (result) => [...new Set(found(result)?.flags.map(({ flag }) => flag))],
    ),
  },
];
