import { expect, it } from 'vitest';
import { planExplanation } from '../../domain/explain/plan.js';
import { budgetOf } from '../../domain/suite/budget.js';
import { madeUpRun } from '../domain/report/made-up-run.js';

/** The plan for the first variant's failure at the first case. */
function planFor(parent, testCase, stronger?) {
  const [variant] = parent.run.suite.variants;
  const failed = {
    testCase: { id: 'c1', ...testCase },
    variant,
    failures: [parent.results[0]],
    calls: [0],
    results: [],
  };
  const { explain, fork, variants } = planExplanation(parent, [failed], { strongerFor: () => stronger });
  return { ...explain.subjects[0], variants, hints: fork.starts.map(({ hint }) => hint) };
}

it("names a patch's files, then its functions, and tries a stronger model only where one is named", () => {
  const funnel = [{ path: 'a.py' }, { path: 'a.py', symbol: 'Job.run' }, { path: 'b.cfg' }];
  const parent = madeUpRun({ v: 'F' }, { result: () => ({ findings: { kind: 'patch', funnel } }) });
  expect(planFor(parent, { kind: 'patch' }).hints).toEqual([
    undefined,
    'The fix belongs in:\n- a.py\n- b.cfg',
    'The fix belongs in:\n- a.py: Job.run\n- b.cfg',
  ]);
  const { remedies, variants } = planFor(parent, { kind: 'patch' }, { model: 'big' });
  expect(remedies.map(({ id, ceiling }) => `${id} ${ceiling}`)).toEqual([
    'files true',
    'functions true',
    'model false',
  ]);
  expect(variants.map(({ model }) => model)).toEqual([undefined, undefined, undefined, 'big']);
});

it('gives a card its evidence and past threads, but quotes a run that has measured threads itself', () => {
  const evidence = [{ text: 'It was refused', source: 'logs', query: 'order=7' }];
  const card = { kind: 'triage', reportedAt: '2026-01-01T00:00:00Z', evidence };
  const threads = { path: 'threads.jsonl' };
  const alone = planFor(madeUpRun({ v: 'F' }, { suite: { threads } }), card);
  expect(alone.hints[1]).toContain('- It was refused (in the logs; query: order=7)');
  expect(alone.variants[2]).toMatchObject({ id: 'v+threads', triage: { precedents: true, giveUp: true } });

  const variants = [{ id: 'v' }, { id: 'twin', triage: { precedents: true } }];
  const parent = madeUpRun({ v: 'F', twin: 'P' }, { suite: { threads, variants } });
  parent.run.cases[0].kind = 'triage';
  for (const result of parent.results)
    result.findings = { kind: 'triage', precedents: { threads: [], shown: true } };
  const twinned = planFor(parent, card);
  expect(twinned.remedies.map(({ id }) => id)).toEqual(['evidence']);
  expect(twinned.notes).toEqual([expect.stringMatching(/itself measured past threads.*\+100.0 points/)]);
});

it("doubles every limit, the case's own too", () => {
  const context = { suite: { budget: { usd: 0.5 } }, variant: {}, start: { doublesBudget: true } };
  expect(budgetOf({ toolCalls: 20, time: '5m' }, context)).toEqual({
    time: '600s',
    modelCalls: 200,
    toolCalls: 40,
    usd: 1,
  });
});
