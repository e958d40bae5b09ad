import { describe, expect, test } from 'vitest';
import { renderComparison } from '../../../clients/render/index.js';
import { compareWithGate } from '../../../domain/report/gate.js';
import { noUsage } from '../../../domain/trace/usage.js';
import { madeUpRun, times } from './made-up-run.js';

const gated = (before, after, rules = {}, [earlier, later] = [{}, {}]) =>
  compareWithGate(
    madeUpRun({ a: before }, { run: { id: 'old' }, ...earlier }),
    madeUpRun({ a: after }, { run: { id: 'new' }, ...later }),
    rules,
  );
const near = ([low, high]) => ({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
const costing = (usdOf) => ({
  result: (result) => ({ agent: { ...noUsage, usd: usdOf(Number(result.case.slice(1))) } }),
});

test.each([
  // biome-ignore lint/suspicious/noApproximativeNumericConstant: its likeness to ln 2 is chance
  ['two tied cases', 'P P', 'P P', [-0.693, 0.693], [-0.693, 0.693], 'inconclusive'],
  ['the floor against the ceiling', times(10, 'F'), times(10, 'P'), [0.5206, 1], [0.5206, 1], 'pass'],
  ['32 solid cases', times(32, 'PPP'), times(32, 'PPP'), [-0.0283, 0.0283], [-0.0815, 0.0815], 'pass'],
  [
    'four solid cases that break',
    times(32, 'PPP'),
    `${times(4, 'FFF')} ${times(28, 'PPP')}`,
    [-0.1509, -0.094],
    [-0.2532, 0.0179],
    'regression',
  ],
  ['one case from 0 of 6 to 6 of 6', 'FFFFFF', 'PPPPPP', [0.3169, 1], [-0.7336, 1], 'pass'],
])('the check values for %s', (_, before, after, onThese, likeThese, verdict) => {
  expect(gated(before, after)).toMatchObject({
    onTheseCases: near(onThese),
    difference: near(likeThese),
    gate: { verdict },
  });
});

describe('the gate', () => {
  const good = times(20, 'PPP');
  const threeOf = (letter) => `${times(3, letter.repeat(3))} ${times(17, 'PPP')}`;

  test.each([
    ['worse, though within the margin', good, threeOf('F'), { margin: 1 }, 'regression'],
    ['the same', good, good, {}, 'pass'],
    ['perhaps worse than the margin', good, `PPF ${times(19, 'PPP')}`, {}, 'inconclusive'],
    ['within a wider margin', good, `PPF ${times(19, 'PPP')}`, { margin: 0.2 }, 'pass'],
    ['too many errors', good, threeOf('E'), { margin: 0.2 }, 'inconclusive'],
    ['too many errors in the baseline', threeOf('E'), good, { margin: 0.2 }, 'inconclusive'],
    ['too many unscored', good, threeOf('U'), { margin: 0.2 }, 'inconclusive'],
    ['too many not made', good, threeOf('.'), { margin: 0.2 }, 'inconclusive'],
    ['errors at the limit', good, threeOf('E'), { margin: 0.2, maxErrors: 0.15 }, 'pass'],
    ['nothing scored, whatever the limit', good, times(20, 'EEE'), { maxErrors: 1 }, 'inconclusive'],
    ['a two-case candidate against 300 cases', times(300, 'FFFFFF'), 'PPPPPP PPPPPP', {}, 'inconclusive'],
    [
      'one lucky attempt at each case, against a well-tried baseline',
      times(35, 'PPPPP'),
      times(35, 'P'),
      {},
      'inconclusive',
    ],
    ['a candidate with more cases', good, times(40, 'PPP'), {}, 'pass'],
  ])('%s', (_, before, after, rules, verdict) => {
    expect(gated(before, after, rules).gate.verdict).toBe(verdict);
  });

  test.each([
    ['a tenth dearer', (at) => at * 1.1, 'pass'],
    ['half as dear again', (at) => at * 1.5, 'regression'],
    ['about a fifth dearer, unevenly', (at) => at * (at % 2 ? 0.9 : 1.5), 'inconclusive'],
    ['of unknown price', () => null, 'inconclusive'],
  ])('with a fifth more cost allowed, a candidate that is %s', (_, usdOf, verdict) => {
    const { gate } = gated(good, good, { maxCostIncrease: 0.2 }, [costing((at) => at), costing(usdOf)]);
    expect(gate).toMatchObject({ verdict, reason: expect.stringContaining('Cost') });
  });

  test('limits time, and a cost that rises from nothing', () => {
    const slow = { result: () => ({ ms: 3000 }) };
    expect(gated(good, good, { maxTimeIncrease: 1.5 }, [{}, slow]).gate).toMatchObject({
      verdict: 'regression',
      reason: expect.stringContaining('+200.0%'),
    });
    expect(gated(good, good, { maxCostIncrease: 9 }, [{}, costing(() => 1)]).gate.verdict).toBe('regression');
  });

  test('says what would settle it, and so many attempts do', () => {
    const priced = costing(() => 0.5);
    expect(gated(times(10, 'P'), times(10, 'P'), {}, [priced, priced]).gate.nextStep).toMatchObject({
      attemptsPerCase: 6,
      moreAttempts: 100,
      usd: 50,
      commands: [
        'retrial rerun old --errors --attempts 6 --id old-more',
        'retrial rerun new --errors --attempts 6 --id new-more',
        'retrial compare old-more:a new-more:a --margin 5%',
      ],
    });
    expect(gated(times(10, 'PPPPPP'), times(10, 'PPPPPP')).gate.verdict).toBe('pass');
    expect(gated(good, threeOf('E')).gate.nextStep).toMatchObject({
      moreAttempts: 9,
      commands: ['retrial resume new'],
    });
  });
});

describe("a pull request's comment", () => {
  test('opens with the verdict, and links each changed case to a pass and a failure', async () => {
    const named = { ids: ['@team (x)'] };
    const text = await renderComparison(gated('FPPPPPPP', 'PFFFFFFF', {}, [named, named]), 'md', {
      dashboard: 'https://evals.example.com/#/runs',
    });
    const link = (run) =>
      `https://evals.example.com/#/runs/${run}/attempt?case=%40team+%28x%29&variant=a&attempt=2`;
    expect(text).toMatch(/^Gate: regression\. The candidate is worse/);
    expect(text).toContain(`| @&#8203;team (x) | [7/8](${link('old')}) | [1/8](${link('new')}) | -75.0 |`);
    expect(text).toContain('Changed beyond luck: @&#8203;team (x).');
  });

  test("fits GitHub's limit, and says what it left out", async () => {
    const text = await renderComparison(gated(times(3000, 'P'), times(3000, 'F')), 'md');
    expect(text.length).toBeLessThan(65_536);
    expect(text).toMatch(/retrial trace new c1 a 1[\s\S]*And [\d,]+ more[\s\S]*## Pass rates/);
  });

  test('refuses a dashboard that is no web address', async () => {
    await expect(renderComparison(gated('P', 'F'), 'md', { dashboard: 'javascript:x' })).rejects.toThrow(
      'http',
    );
  });
});
