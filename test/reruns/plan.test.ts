import { describe, expect, it } from 'vitest';
import { caseChange, settingsChange } from '../../domain/reruns/change.js';
import { planRegrade, planRerun } from '../../domain/reruns/plan-rerun.js';
import { regradedSuite } from '../../domain/reruns/regraded-suite.js';
import { forecastOf } from '../../domain/runs/forecast.js';
import { extraAttempts } from '../../domain/runs/wanted.js';

const model = { provider: 'openai', model: 'small' };
const variant = { id: 'v', agent: 'loop', model: 'main', files: {} };
const suite = {
  name: 's',
  attempts: 2,
  extraAttempts: 2,
  concurrency: 4,
  budget: {},
  files: {},
  models: { main: model },
  variants: [variant],
};
const run = { id: 'parent', suite, cases: [{ id: 'c', kind: 'patch' }] };
const result = (attempt, outcome, more = {}) => ({
  case: 'c',
  variant: 'v',
  attempt,
  outcome,
  extra: attempt > 2,
  stop: { reason: 'answered' },
  ...more,
});

describe('what a change undoes', () => {
  const main = (more) => ({ models: { main: { ...model, ...more } } });

  it.each([
    ['the name, the folder and the concurrency', { name: 'other', folder: '/moved', concurrency: 9 }, 'none'],
    [
      "a model's price, key and limits",
      main({ price: { input: 1 }, apiKeyEnv: 'K', concurrency: 1 }),
      'none',
    ],
    [
      "a model's name in the suite",
      { models: { renamed: model }, variants: [{ ...variant, model: 'renamed' }] },
      'none',
    ],
    ['the order of keys', { models: { main: { model: 'small', provider: 'openai' } } }, 'none'],
    ['a model that it does not use', { models: { main: model, other: model } }, 'none'],
    ["another kind's settings", { cluster: { provider: 'kind' } }, 'none'],
    ['a search that it does not use', { search: { mode: 'vector' } }, 'none'],
    ['the judge', { judge: 'main' }, 'grading'],
    ['the pass marks', { passMarks: { files: 1 } }, 'grading'],
    ['the temperature', main({ temperature: 1 }), 'work'],
    ['the budget', { budget: { toolCalls: 3 } }, 'work'],
    ["a prompt's content", { variants: [{ ...variant, files: { 'prompt.txt': 'hash' } }] }, 'work'],
    ['the sandbox', { sandbox: 'none' }, 'work'],
    ['a key that nothing here knows', { novelty: true }, 'work'],
  ])('%s', (_, changes, change) => {
    const after = { ...suite, ...changes };
    expect(settingsChange(suite, after, after.variants[0], 'patch')).toBe(change);
  });

  it('counts new threads against only the agent that is shown them', () => {
    const shown = { ...variant, id: 'shown', triage: { precedents: true } };
    const [before, after] = ['old', 'new'].map((hash) => ({
      ...suite,
      variants: [variant, shown],
      threads: { path: 't' },
      files: { threads: hash },
    }));
    expect([variant, shown].map((each) => settingsChange(before, after, each, 'triage'))).toEqual([
      'grading',
      'work',
    ]);
  });

  it.each([
    [{ labels: { area: 'x' } }, 'none'],
    [{ test: { command: 'true' } }, 'grading'],
    [{ issue: 'Other words' }, 'work'],
    [{ snapshot: 'later' }, 'work'],
  ])('a case with %j', (changes, change) => {
    const before = { kind: 'patch', id: 'c', labels: {}, issue: 'Words', snapshot: 'base' };
    expect(caseChange(before, { ...before, ...changes })).toBe(change);
  });
});

describe('a plan', () => {
  const plan = (results, request, { change = 'none', chosen = true, target = run, parent = run } = {}) =>
    planRerun({
      parent: { run: parent, results },
      target,
      caseChanges: new Map([['c', change]]),
      request,
      isChosen: () => chosen,
      isRemounted: () => false,
    });

  it('never reports stale work, even where it was not chosen to be made again', () => {
    expect(plan([result(1, 'pass')], { changed: true }, { change: 'work', chosen: false })).toEqual({
      kept: [],
      todo: [],
    });
  });

  it('makes the attempts that a cancelled run lacks only when errors are asked for', () => {
    expect(plan([result(1, 'pass')], { errors: true }).todo).toEqual([
      { case: 'c', variant: 'v', attempt: 2 },
    ]);
    expect(plan([result(1, 'pass')], { failures: true }).todo).toEqual([]);
  });

  it('numbers reruns of failures past a missing attempt, so that none slips into the rate', () => {
    expect(plan([result(1, 'fail')], { failures: true }).todo).toMatchObject([{ attempt: 3 }]);
  });

  it('counts an extra attempt once every case has one of its number', () => {
    const target = { ...run, suite: { ...suite, attempts: 3 } };
    const { kept, todo } = plan(
      [1, 2, 3, 4].map((attempt) => result(attempt, 'pass')),
      { attempts: 3 },
      { target },
    );
    expect([kept.map(({ extra }) => extra), todo]).toEqual([[false, false, false, true], []]);
  });

  it('does not pay an agent again for work that a cancelled regrade had yet to grade', () => {
    const todo = [1, 2].map((attempt) => ({ case: 'c', variant: 'v', attempt, from: 'first' }));
    const [parent, results] = [{ ...run, todo }, [result(1, 'pass')]];
    expect(plan(results, { errors: true }, { parent }).todo).toEqual([todo[1]]);
    expect(planRegrade({ run: parent, results }).todo).toContainEqual(todo[1]);
  });

  it('for a regrade makes no extra attempts, though the new grades disagree', () => {
    const { todo } = planRegrade({ run, results: [result(1, 'pass'), result(2, 'pass')] });
    const regraded = [result(1, 'pass'), result(2, 'fail')].map((each) => ({
      ...each,
      inheritedFrom: 'parent',
      regraded: true,
    }));
    expect(extraAttempts({ ...run, todo }, regraded)).toEqual([]);
  });

  it("for a regrade leaves a variant's model as it ran, where the new judge has its name", () => {
    const large = { ...model, model: 'large' };
    expect(regradedSuite(suite, { ...suite, judge: 'main', models: { main: large } })).toMatchObject({
      models: { main: model, 'main (judge)': large },
      judge: ['main (judge)'],
    });
  });
});

describe('a forecast', () => {
  const cases = ['a', 'b', 'new'].map((id) => ({ id }));
  const cells = [
    { case: 'a', variant: 'v', ms: 1000, usd: 1 },
    { case: 'b', variant: 'v', ms: 3000, usd: 2 },
  ];

  it('takes a new case to be like the others, and goes by the tightest limit', () => {
    expect(forecastOf({ suite, cases }, { cells })).toMatchObject({
      attempts: 6,
      measured: 4,
      usd: 9,
      ms: 3000,
      mostExtra: 6,
    });
    const limited = { ...suite, models: { main: { ...model, concurrency: 1 } } };
    expect(forecastOf({ suite: limited, cases }, { cells }).ms).toBe(12_000);
  });

  it('gives only what the budgets allow where nothing has run', () => {
    const budgeted = { ...suite, budget: { usd: 0.5, time: '1m' } };
    expect(forecastOf({ suite: budgeted, cases }, undefined)).toMatchObject({
      usd: null,
      ms: null,
      mostUsd: 3,
      mostMs: 90_000,
    });
  });
});
