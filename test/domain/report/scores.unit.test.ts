import { xoroshiro128plus } from 'pure-rand';
import { expect, test } from 'vitest';
import { compareWithGate } from '../../../domain/report/gate.js';
import { buildReport } from '../../../domain/report/report.js';
import { scoreDifference, scoreEstimate } from '../../../domain/statistics/scores.js';
import { madeUpRun, times } from './made-up-run.js';

const withScore = (grid, scoreOf) =>
  madeUpRun(grid, {
    result: (result) => ({ scores: scoreOf(result) === undefined ? undefined : { s: scoreOf(result) } }),
  });
const gate = (run, rules = {}, score = 's') =>
  compareWithGate({ ...run, variant: 'a' }, { ...run, variant: 'b' }, rules, score);
const passing = { a: times(10, 'PP'), b: times(10, 'PP') };

test('a score of 0 or 1 gets the figures of the pass rate', () => {
  const run = withScore({ a: 'PPP PPF PFF FFF PPP', b: 'PPP FFF PFF PPF FFF' }, ({ outcome }) =>
    Number(outcome === 'pass'),
  );
  const [{ scores, passRate }] = buildReport(run.run, run.results).variants;
  expect(scores.s).toEqual(passRate);
  const { difference, onTheseCases, pValue } = compareWithGate(
    { ...run, variant: 'a' },
    { ...run, variant: 'b' },
  );
  const near = ({ low, high }) => ({ low: expect.closeTo(low, 9), high: expect.closeTo(high, 9) });
  expect(gate(run)).toMatchObject({ difference: near(difference), onTheseCases: near(onTheseCases), pValue });
});

test('each case weighs the same, and extra attempts not at all', () => {
  const run = withScore({ a: 'PPp PE' }, ({ case: id, extra, outcome }) =>
    outcome === 'error' ? undefined : extra ? 99 : id === 'c1' ? 10 : 20,
  );
  expect(buildReport(run.run, run.results).variants[0]).toMatchObject({
    scores: { s: { value: 15 } },
    scoreAttempts: { s: 3 },
  });
});

test('the gate finds a drop that passes hide, whatever the units', () => {
  for (const unit of [0.001, 1, 1000]) {
    const compared = gate(withScore(passing, ({ variant }) => (variant === 'a' ? 0.9 : 0.8) * unit));
    expect(compared).toMatchObject({
      difference: { value: expect.closeTo(-0.1 * unit, 6) },
      losses: 10,
      gate: { verdict: 'regression' },
    });
  }
});

test('attempts that lack the score are gaps, unless both sides lack it on the case', () => {
  const dropped = withScore(passing, ({ variant, attempt }) =>
    variant === 'a' ? 1 : attempt === 1 ? 2 : undefined,
  );
  expect(gate(dropped).gate).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('50.0%'),
  });
  const some = withScore(passing, ({ variant, case: id }) =>
    id > 'c6' ? undefined : variant === 'a' ? 1 : 2,
  );
  expect(gate(some)).toMatchObject({ cases: 7, gate: { verdict: 'pass' } });
});

test('an unknown score is refused', () => {
  expect(() =>
    gate(
      withScore(passing, () => 1),
      {},
      'style',
    ),
  ).toThrow('no attempt has a score named "style"');
});

test.each([
  ['even', (u) => u, 0.5],
  ['near a ceiling', (u) => (u < 0.15 ? 0.2 : 1), 0.88],
  ['skewed', (u) => -100 * Math.log(1 - u), 100],
])('intervals cover the truth for scores that are %s', (_, shape, truth) => {
  const random = xoroshiro128plus(7);
  const draw = () => [shape((random.unsafeNext() >>> 0) / 2 ** 32)];
  const covers = ({ low, high }, value) => Number(low <= value && value <= high);
  const covered = [0, 0];
  for (let round = 0; round < 200; round++) {
    const cases = Array.from({ length: 12 }, () => ({ baseline: draw(), candidate: draw() }));
    covered[0] += covers(scoreEstimate(cases.map(({ baseline }) => baseline)), truth);
    covered[1] += covers(scoreDifference(cases, 1.96).onTheseCases, 0);
  }
  expect(Math.min(...covered) / 200).toBeGreaterThanOrEqual(0.92);
});
