import { describe, expect, test } from 'vitest';
import { compareVariants } from '../../domain/report/comparison.js';
import { gateOf } from '../../domain/report/gate.js';
import { formatPValue } from '../../domain/report/text.js';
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

  test('warns of an interval with no width, however the thirds were rounded', () => {
    expect(compare('FFF PFF PPF', 'PFF PPF PPP').warnings).toEqual([expect.stringContaining('no width')]);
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
    [times(8, 'F'), times(8, 'P'), /^new:a is better than old:a: \+100.0 points .* p = 0.008\.$/],
    [times(20, 'P'), times(20, 'F'), /^new:a is worse than old:a: .* p < 0.001\.$/],
    ['F F F P', 'P P P P', /cannot be told apart.*Only 3 cases differ.*six.*About 9 cases would detect/],
    ['P F', 'P F', /scored the same on all 2 shared cases/],
    ['P E', 'E P', /no scored case in common/],
  ])('says what the data supports (%#)', (before, after, sentence) => {
    expect(compare(before, after).summary).toMatch(sentence);
  });
});

describe('the gate', () => {
  const good = times(20, 'P');
  const oneLoss = `F ${times(19, 'P')}`;
  const threeOf = (letter: string) => `${times(3, letter)} ${times(17, 'P')}`;

  test.each([
    ['significantly worse', good, `${times(6, 'F')} ${times(14, 'P')}`, {}, 'regression'],
    [
      'significantly worse, though within the margin',
      good,
      `${times(6, 'F')} ${times(14, 'P')}`,
      { margin: 1 },
      'regression',
    ],
    ['the same', good, good, {}, 'pass'],
    ['better', times(20, 'F'), oneLoss, {}, 'pass'],
    ['perhaps worse than the margin', good, oneLoss, {}, 'inconclusive'],
    ['within a wider margin', good, oneLoss, { margin: 0.2 }, 'pass'],
    ['worse on too few cases', 'P P P', 'F F F', {}, 'inconclusive'],
    ['one case', 'P', 'P', {}, 'inconclusive'],
    ['too many errors', good, threeOf('E'), {}, 'inconclusive'],
    ['too many errors in the baseline', threeOf('E'), good, {}, 'inconclusive'],
    ['too many unscored', good, threeOf('U'), {}, 'inconclusive'],
    ['too many not made', good, threeOf('.'), {}, 'inconclusive'],
    ['errors at the limit', good, threeOf('E'), { maxErrors: 0.15 }, 'pass'],
    ['nothing scored, whatever the limit', good, times(20, 'E'), { maxErrors: 1 }, 'inconclusive'],
  ])('%s', (_, before, after, rules, verdict) => {
    expect(gateOf(compare(before, after), rules).verdict).toBe(verdict);
  });
});
