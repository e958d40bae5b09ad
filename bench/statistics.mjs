// Simulates suites whose true pass rates are known, and checks the intervals, the gate, stopping early and the
// forecast against them. It is seeded, and exits with 1 if a figure misses its limit.
// Usage: node scripts/build.mjs && node bench/statistics.mjs [--quick] [errorRates] [saving] [forecasts]
import '../dist/kinds/index.js';
import { xoroshiro128plus } from 'pure-rand';
import { gateRules } from '../dist/domain/report/gate-rules.js';
import { decide } from '../dist/domain/runs/decision.js';
import { dueBy, planLooks } from '../dist/domain/runs/looks.js';
import { outlookOf } from '../dist/domain/runs/outlook.js';
import { mean } from '../dist/domain/statistics/descriptive.js';
import {
  differenceOf,
  onCasesLikeThese,
  onTheseCases,
  verdictOf,
} from '../dist/domain/statistics/difference.js';
import { increaseOf } from '../dist/domain/statistics/increase.js';
import { criticalValue } from '../dist/domain/statistics/looks.js';
import { passRate } from '../dist/domain/statistics/pass-rate.js';
import { chancesOf, smallestDrop } from '../dist/domain/statistics/power.js';
import { noUsage } from '../dist/domain/trace/usage.js';

const quick = process.argv.includes('--quick');
const trials = quick ? 500 : 4000;
const rules = gateRules.parse({});
const generator = xoroshiro128plus(2026);
const random = () => (generator.unsafeNext() >>> 0) / 2 ** 32;
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** Each draws one case's true rate. `mean` is that of all the cases that could be drawn. */
const flaky = () => 0.2 + 0.6 * random();
const suites = {
  solid: { mean: 0.8, draw: () => (random() < 0.8 ? 1 : 0) },
  flaky: { mean: 0.5, draw: flaky },
  mixed: { mean: 0.65, draw: (chance = random()) => (chance < 0.5 ? 1 : chance < 0.7 ? 0 : flaky()) },
};

/** Ways to be worse, by at least `drop` on these very cases: all cases fade a little, or some break outright. */
const harms = {
  fade(rates, drop) {
    const kept = Math.max(1 - drop / mean(rates), 0);
    return rates.map((rate) => rate * kept);
  },
  break(rates, drop) {
    let left = drop * rates.length;
    return rates.map((rate) => {
      const lost = Math.min(rate, left);
      left -= lost;
      return rate - lost;
    });
  },
};

/** Cases, and the attempts of the baseline and the candidate. */
const shapes = quick
  ? [
      [10, 1, 1],
      [32, 3, 3],
      [30, 5, 1],
      [100, 1, 1],
    ]
  : [
      [10, 1, 1],
      [10, 3, 3],
      [10, 10, 10],
      [20, 2, 2],
      [20, 3, 3],
      [30, 1, 1],
      [32, 3, 3],
      [30, 5, 1],
      [30, 2, 6],
      [50, 5, 1],
      [50, 5, 5],
      [100, 1, 1],
      [100, 3, 3],
      [300, 1, 1],
    ];

const attemptsAt = (rate, count) => times(count, () => random() < rate);
const tally = (outcomes) => ({ passes: outcomes.filter(Boolean).length, scored: outcomes.length });
const covers = ({ low, high }, truth) => low <= truth + 1e-9 && truth - 1e-9 <= high;
const emptyRun = (cases, attempts, id = 'run') => ({
  id,
  caveats: [],
  cases: times(cases, (at) => ({ id: String(at), kind: 'patch', blob: '' })),
  suite: { attempts, models: {}, variants: ['a', 'b'].map((variant) => ({ id: variant, agent: 'loop' })) },
});

function check(name, found, limit, holds) {
  console.log(`${holds ? 'ok  ' : 'MISS'} ${name}: ${found} (${limit})`);
  if (!holds) process.exitCode = 1;
}

/** One experiment's outcomes, judged at its end and at each look. With unequal attempts the baseline is stored. */
function experiment(before, after, [cases, ofBaseline, ofCandidate], dues) {
  const outcomes = times(cases, (at) => [
    attemptsAt(before[at], ofBaseline),
    attemptsAt(after[at], ofCandidate),
  ]);
  const pairs = outcomes.map(([a, b]) => ({ baseline: tally(a), candidate: tally(b) }));
  let early;
  for (const due of dues) {
    const seen = outcomes.flatMap(([a, b], at) =>
      due[at] === 0
        ? []
        : {
            baseline: tally(ofBaseline === ofCandidate ? a.slice(0, due[at]) : a),
            candidate: tally(b.slice(0, due[at])),
          },
    );
    early = onTheseCases(seen, criticalValue(dues.length));
    if (verdictOf(early, rules.margin) !== 'inconclusive') break;
  }
  return { pairs, whole: onTheseCases(pairs), early };
}

function errorRates() {
  const figures = new Map();
  const note = (name, where, hits) =>
    figures.set(name, [...(figures.get(name) ?? []), { where, share: mean(hits.map(Number)) }]);
  for (const shape of shapes) {
    const [cases, , attempts] = shape;
    const orders = times(100, (seed) => {
      const run = emptyRun(cases, attempts, `run-${seed}`);
      run.untilDecided = planLooks(run);
      return times(run.untilDecided.looks, (at) => run.cases.map(({ id }) => id).map(dueBy(run, at + 1)));
    });
    for (const [kind, suite] of Object.entries(suites)) {
      const where = `${cases} x ${[...new Set(shape.slice(1))].join('/')} ${kind}`;
      const repeat = (candidateOf) =>
        times(trials, (trial) => {
          const before = times(cases, () => suite.draw());
          const after = candidateOf(before);
          return {
            truth: mean(after) - mean(before),
            ...experiment(before, after, shape, orders[trial % orders.length]),
          };
        });
      const both = (name, all, test) => {
        note(
          name,
          where,
          all.map((each) => test(each.whole, each)),
        );
        note(
          `${name}, stopping early`,
          where,
          all.map((each) => test(each.early, each)),
        );
      };
      const is = (verdict) => (interval) => verdictOf(interval, rules.margin) === verdict;
      const same = repeat((rates) => rates);
      both('Unchanged is a regression', same, is('regression'));
      note(
        'Covers: pass rate',
        where,
        same.map(({ pairs }) => covers(passRate(pairs.map((pair) => pair.candidate)), suite.mean)),
      );
      // The rate at the margin's very edge is too close to its limit for a quick sample to tell them apart.
      const worse = (quick ? [6] : [6, 5.1]).flatMap((points) =>
        Object.values(harms).map((harm) => {
          const all = repeat((rates) => harm(rates, points / 100));
          both(`${points} points worse passes`, all, is('pass'));
          return all;
        }),
      );
      // A fifth of all the cases that could be drawn break, whichever of them this suite holds.
      const broken = repeat((rates) => rates.map((rate) => (random() < 0.2 ? 0 : rate)));
      for (const all of [same, ...worse, broken])
        both('Covers: on these cases', all, (interval, { truth }) => covers(interval, truth));
      for (const [all, truth] of [
        [same, 0],
        [broken, -0.2 * suite.mean],
      ]) {
        note(
          'Covers: on cases like these',
          where,
          all.map(({ pairs }) => covers(onCasesLikeThese(pairs.map(differenceOf)), truth)),
        );
      }
    }
    const skewed = () =>
      Math.exp(Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()) * 0.5);
    const costs = (size) => [
      size * mean(times(shape[1], skewed)),
      1.2 * size * mean(times(attempts, skewed)),
    ];
    note(
      'Covers: increase in cost',
      `${cases} x ${attempts}`,
      times(trials, () => covers(increaseOf(times(cases, () => costs(skewed()))), 0.2)),
    );
  }
  for (const [name, all] of figures) {
    const isCoverage = name.startsWith('Covers');
    const [{ where, share }] = all.sort((a, b) => (isCoverage ? a.share - b.share : b.share - a.share));
    const limit = isCoverage ? 'at least 92%' : 'at most 4%';
    check(name, `${percent(share)} at worst, on ${where}`, limit, isCoverage ? share >= 0.92 : share <= 0.04);
  }
}

/** Attempts `from` + 1 to `to` at one case, as a run would store them. */
function resultsOf(id, variant, rate, from, to) {
  const blank = {
    agent: noUsage,
    judge: noUsage,
    caveats: [],
    extra: false,
    ms: 1,
    waitedMs: 0,
    toolCalls: 0,
  };
  return attemptsAt(rate, to - from).map((passed, at) => ({
    ...blank,
    case: id,
    variant,
    attempt: from + at + 1,
    outcome: passed ? 'pass' : 'fail',
  }));
}

function wholeRun(before, after, attempts) {
  const run = emptyRun(before.length, attempts);
  const results = run.cases.flatMap(({ id }) => [
    ...resultsOf(id, 'a', before[id], 0, attempts),
    ...resultsOf(id, 'b', after[id], 0, attempts),
  ]);
  return { run, results };
}

/** Through the rule that a real run follows. */
function saving() {
  for (const [name, harm] of Object.entries(harms)) {
    const stops = times(quick ? 100 : 1000, () => {
      const run = emptyRun(50, 5);
      run.untilDecided = { pairs: [{ baseline: 'a', candidate: 'b' }], rules, ...planLooks(run) };
      const before = times(50, () => suites.mixed.draw());
      const after = harm(before, 0.15);
      const results = [];
      for (let round = 1; ; round++) {
        for (const { id } of run.cases) {
          results.push(
            ...resultsOf(id, 'a', before[id], round - 1, round),
            ...resultsOf(id, 'b', after[id], round - 1, round),
          );
        }
        const decision = decide({ run, results });
        if (decision) return decision;
      }
    });
    const caught = mean(stops.map(({ verdict }) => Number(verdict === 'regression')));
    const made = mean(stops.map(({ look }) => look / 5));
    check(
      `50 x 5 mixed, 15 points worse (${name}), is caught`,
      percent(caught),
      'at least 95%',
      caught >= 0.95,
    );
    check('  with this share of the attempts', percent(made), 'at most 45%', made <= 0.45);
  }
}

/** The forecast against the gate's own rule, on cases whose rates it knows, assumes, or has seen five attempts of. */
function forecasts() {
  const errors = { known: [], assumed: [], seen: [] };
  const spread = [];
  const chance = (verdict, draw, drop, attempts) =>
    mean(
      times(trials, () => {
        const before = draw();
        const { whole } = experiment(
          before,
          harms.fade(before, drop),
          [before.length, attempts, attempts],
          [],
        );
        return Number(verdictOf(whole, rules.margin) === verdict);
      }),
    );
  const forecast = (cases, attempts, earlier) =>
    outlookOf(emptyRun(cases, attempts), { margin: rules.margin, variant: 'a', earlier }, null);
  for (const [cases, attempts] of quick
    ? [[32, 3]]
    : [
        [10, 5],
        [32, 3],
        [50, 5],
        [100, 1],
        [100, 3],
      ]) {
    const compare = (to, draw, passes, drop) =>
      to.push(
        passes - chance('pass', draw, 0, attempts),
        drop === null ? 0 : 0.8 - chance('regression', draw, drop, attempts),
      );
    const rates = times(cases, () => suites.mixed.draw());
    const design = { rates, attempts, margin: rules.margin };
    const { pass } = chancesOf(design);
    compare(errors.known, () => rates, pass, smallestDrop(design));
    if (quick) continue;
    const blind = forecast(cases, attempts, []);
    compare(
      errors.assumed,
      () => times(cases, () => suites.mixed.draw()),
      blind.unchangedPasses,
      blind.smallestDrop,
    );
    const seen = times(20, () => forecast(cases, attempts, [wholeRun(rates, rates, 5)]));
    compare(
      errors.seen,
      () => rates,
      mean(seen.map((each) => each.unchangedPasses)),
      mean(seen.map((each) => each.smallestDrop)),
    );
    spread.push(mean(seen.map((each) => Math.abs(each.unchangedPasses - pass))));
  }
  const names = {
    known: 'from the true rates',
    assumed: 'with no earlier run',
    seen: 'from one earlier run, on average',
  };
  for (const [basis, all] of Object.entries(errors).filter(([, each]) => each.length > 0)) {
    const worst = Math.max(...all.map(Math.abs));
    check(
      `The forecast ${names[basis]} is off by`,
      `${(worst * 100).toFixed(1)} points at worst`,
      'at most 5',
      worst <= 0.05,
    );
  }
  if (!quick)
    console.log(
      `     One earlier run's own luck moves it by, for each shape: ${spread.map(percent).join(', ')}`,
    );
}

const parts = [errorRates, saving, forecasts];
const named = parts.filter(({ name }) => process.argv.includes(name));
for (const part of named.length > 0 ? named : parts) part();
