import { describe, expect, test } from 'vitest';
import { compareVariants } from '../../../domain/report/comparison.js';
import { formatPValue } from '../../../domain/report/text.js';
import { madeUpRun, times } from './made-up-run.js';

const compare = (before: string, after: string) =>
  compareVariants(
    madeUpRun({ a: before }, { run: { id: 'old' } }),
    madeUpRun({ a: after }, { run: { id: 'new' } }),
  );

describe('a comparison', () => {
  test('is candidate minus baseline, with the greatest loss first', () => {
    expect(compare('PF PP FF PP', 'PP FF PP PP')).toMatchObject({
      difference: { value: 0.125 },
      wins: 2,
      ties: 1,
      losses: 1,
      flipped: [
        { case: 'c2', baseline: { passes: 2, scored: 2 }, difference: -1 },
        { case: 'c1' },
        { case: 'c3' },
      ],
    });
  });

  test('rests only on cases that both sides scored, and says what it left out', () => {
    const { cases, baseline, warnings } = compare('P F F F', 'P P E');
    expect([cases, baseline.passRate.value]).toEqual([2, 0.5]);
    expect(warnings).toEqual([
      expect.stringMatching(/Only run old .*c4/),
      expect.stringMatching(/new:a has 1 attempt/),
    ]);
  });

  test('has an interval with some width where every case moved alike', () => {
    const { low, high } = compare('FFF PFF PPF', 'PFF PPF PPP').difference;
    expect(Number(high) - Number(low)).toBeGreaterThan(1);
  });

  test('marks the cases that changed beyond luck', () => {
    expect(compare('FFFFFF PPPPPP', 'PPPPPP PPPFFF').flipped).toMatchObject([
      { case: 'c2', beyondLuck: false },
      { case: 'c1', beyondLuck: true },
    ]);
  });

  test('names a baseline that another judge graded', () => {
    const judgedBy = (model) =>
      madeUpRun({ a: 'P' }, { suite: { judge: 'j', models: { j: { provider: 'openai', model } } } });
    expect(compareVariants(judgedBy('x'), judgedBy('x')).warnings).toEqual([]);
    expect(compareVariants(judgedBy('x'), judgedBy('y')).warnings).toEqual([
      expect.stringContaining('another grader (its judge differs)'),
    ]);
  });

  test('never writes a significant p as 0.050', () => {
    expect([0.0498, 0.05].map(formatPValue)).toEqual(['0.049', '0.050']);
  });

  test('ignores extra attempts', () => {
    expect(compare('PF PP', 'PFpp PP')).toMatchObject({ wins: 0, ties: 2 });
  });

  test('warns where one id stands for different content', () => {
    const [before, after] = [madeUpRun({ a: 'P F' }), madeUpRun({ a: 'P P' })];
    after.run.cases = after.run.cases.map((each) =>
      each.id === 'c2' ? { ...each, blob: '0'.repeat(64) } : each,
    );
    expect(compareVariants(before, after)).toMatchObject({
      changedCases: ['c2'],
      warnings: [expect.stringContaining('c2')],
    });
  });

  test.each([
    [
      times(8, 'F'),
      times(8, 'P'),
      /^new:a is better than old:a on these 8 cases: \+100.0 .* like these, it is better.* p = 0.008\.$/,
    ],
    [times(20, 'P'), times(20, 'F'), /^new:a is worse than old:a .* p < 0.001\.$/],
    ['F F F P', 'P P P P', /cannot be told apart.*Only 3 cases differ.*six.*About 9 cases would detect/],
    ['P F', 'P F', /scored the same on every case/],
    ['FFFFFF', 'PPPPPP', /is better than old:a on this case.*like these, they cannot be told apart/],
    ['P E', 'E P', /no scored case in common/],
  ])('says what the data supports (%#)', (before, after, sentence) => {
    expect(compare(before, after).summary).toMatch(sentence);
  });
});
