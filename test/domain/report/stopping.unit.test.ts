import { expect, test } from 'vitest';
import { compareWithGate } from '../../../domain/report/gate.js';
import { gateRules } from '../../../domain/report/gate-rules.js';
import { decide } from '../../../domain/runs/decision.js';
import { dueBy, stoppingEarly } from '../../../domain/runs/looks.js';
import { madeUpRun, times } from './made-up-run.js';

function stopping(a, b, rules = {}) {
  const { run, results } = madeUpRun({ a, b });
  const pairs = [{ baseline: 'a', candidate: 'b' }];
  return { run: stoppingEarly(run, { pairs, rules: gateRules.parse(rules) }), results };
}

test.each([
  ['a clear regression', times(12, 'P....'), times(12, 'F....'), { verdict: 'regression', look: 1 }],
  ['a tie that later rounds could pass', times(30, 'P....'), times(30, 'P....'), undefined],
  ['that tie, three rounds on', times(30, 'PPP..'), times(30, 'PPP..'), { verdict: 'pass', look: 3 }],
  ['a round under way', times(12, 'PP...'), `FF... ${times(11, 'F....')}`, undefined],
  ['one case that no attempts could decide', 'PP.', 'PP.', { verdict: 'inconclusive', look: 2 }],
  [
    'too many errors to make up for',
    times(12, 'P....'),
    times(12, 'E....'),
    { verdict: 'inconclusive', look: 1 },
  ],
  ['the last round', times(5, 'PF'), times(5, 'FP'), { verdict: 'inconclusive', look: 2 }],
])('the decision on %s', (_, a, b, expected) => {
  expect(decide(stopping(a, b))).toEqual(expected && expect.objectContaining(expected));
});

test('a later comparison keeps the wider interval and the rules, and misses no spared attempt', () => {
  const side = stopping(times(20, 'P....'), times(20, 'P....'), { margin: 0.2 });
  expect(compareWithGate({ ...side, variant: 'a' }, { ...side, variant: 'b' })).toMatchObject({
    looks: 5,
    onTheseCases: { low: expect.closeTo((-2.413 * Math.SQRT2) / 22, 9) },
    candidate: { missing: 0, spared: 80 },
    gate: { verdict: 'pass', margin: 0.2 },
  });
});

test('many cases with one attempt are taken in seeded random batches', () => {
  const { run, results } = stopping(times(100, 'P'), times(100, 'F'));
  const first = run.cases.map(({ id }) => id).filter(dueBy(run, 1));
  expect(first).toHaveLength(20);
  expect(first.filter((id) => Number(id.slice(1)) > 50).length).toBeGreaterThan(4);
  expect(stopping(times(100, 'P'), times(100, 'F')).run.untilDecided).toEqual(run.untilDecided);
  expect(decide({ run, results: results.filter((result) => first.includes(result.case)) })).toMatchObject({
    verdict: 'regression',
    look: 1,
    looks: 5,
  });
});
