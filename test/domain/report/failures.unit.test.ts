import { expect, test } from 'vitest';
import { failures, failuresOf } from '../../../domain/report/failures.js';
import { noUsage } from '../../../domain/trace/usage.js';
import { patchFindings } from '../../../kinds/patch/schema/findings.js';
import { madeUpRun } from './made-up-run.js';

function barsOf(selection, chartId, variant) {
  const { charts, attempts } = failures.parse(failuresOf(selection));
  const chart = charts.find(({ id }) => id === chartId);
  const bars = chart.rows.find((row) => row.variant === variant).bars;
  const named = (position) => `${attempts[position].case}#${attempts[position].attempt}`;
  return Object.fromEntries(
    bars.map((bar, at) => [chart.columns[at].id, { ...bar, attempts: bar.attempts.map(named) }]),
  );
}

test('a bar lists the attempts that it counts, and no extra one', () => {
  expect(barsOf(madeUpRun({ a: 'PFf FE', b: 'UU UU' }), 'endings', 'a')).toMatchObject({
    answered: { text: '2', length: 0.5, attempts: ['c1#2', 'c2#1'] },
    error: { text: '1', length: 0.25, attempts: ['c2#2'] },
    crashed: { text: '0', attempts: [] },
  });
});

test('a chart with nothing to show is left out', () => {
  expect(failuresOf(madeUpRun({ a: 'P P' })).charts).toEqual([]);
});

test('the funnel counts functions, and lists each attempt once', () => {
  const funnel = [
    { path: 'a.py', step: 'read' },
    ...['f', 'g'].map((symbol) => ({ path: 'a.py', symbol, step: 'unseen' })),
  ];
  const run = madeUpRun(
    { a: 'F' },
    { result: () => ({ findings: patchFindings.parse({ kind: 'patch', funnel }) }) },
  );
  expect(barsOf(run, 'functions', 'a').unseen).toMatchObject({ text: '2', attempts: ['c1#1'] });
  expect(barsOf(run, 'files', 'a').read.text).toBe('1');
});

test('a rubric bar is a mean out of 4 with the lowest first, and is empty where nothing was scored', () => {
  const rubricOf = ({ attempt }) => ({ files: { level: attempt === 1 ? 3 : 0, reason: '' } });
  const result = (made) => ({ findings: patchFindings.parse({ kind: 'patch', rubric: rubricOf(made) }) });
  expect(barsOf(madeUpRun({ a: 'FF' }, { result }), 'rubric', 'a')).toMatchObject({
    files: { text: '1.5', length: 0.375, attempts: ['c1#2', 'c1#1'] },
    mechanism: { text: '-', attempts: [] },
  });
});

test("token bars agree with the report's effort, which leaves errors out", () => {
  const result = ({ attempt }) => ({ agent: { ...noUsage, input: 1000 * attempt, replayed: 400 } });
  expect(barsOf(madeUpRun({ a: 'PFE' }, { result }), 'tokens', 'a').newTokens).toMatchObject({
    text: '1.1k',
    attempts: ['c1#2', 'c1#1'],
  });
});
