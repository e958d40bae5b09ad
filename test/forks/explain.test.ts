import { expect, it } from 'vitest';
import { estimateExplanation, label, report } from '../../clients/sdk/index.js';
import { cannotRun, never, tinyCases, until } from '../pipeline/scene.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';
import { fatalCases, withCauses, withFatalStep } from './planted.js';

/** A dollar a call. */
const suiteOf = (model, more) => ({
  models: { m: { ...model.spec(), price: { input: 10_000, output: 0 } } },
  variants: [{ id: 'loop', model: 'm' }],
  ...more,
});

it.skipIf(cannotRun)(
  'tries each remedy where it applies, within its cap, and goes on under a higher one',
  async () => {
    const model = await using(scriptedModel(withCauses()));
    const suite = suiteOf(model, { cases: 'cases', budget: { modelCalls: 2 } });
    const p = await using(project({ ...tinyCases('lost', 'slow'), 'suite.yaml': suite }));
    const { env } = p;
    await p.json('run', 'suite.yaml', '--id', 'r');
    const before = { report: await report('r', { env }), calls: model.billed.calls };

    const forecast = await estimateExplanation('r', { env, attempts: 2 });
    expect(forecast.remedies.map(({ id, attempts, usd }) => [id, attempts, usd])).toEqual([
      ['control', 4, 6],
      ['files', 4, 6],
      ['budget', 2, 8],
    ]);
    await expect(estimateExplanation('r', { env, remedies: ['file'] })).rejects.toThrow(
      'These do: files, budget',
    );

    const capped = await p.json('explain', 'r', '--attempts', 2, '--max-usd', 9);
    expect(capped).toMatchObject({ state: 'capped', usd: model.billed.calls - before.calls });
    expect(capped.usd).toBeGreaterThan(4);
    expect(capped.usd).toBeLessThanOrEqual(9);

    const whole = await p.json('explain', 'r', '--attempts', 2, '--max-usd', 100);
    expect(whole).toMatchObject({ runId: capped.runId, state: 'finished', attempts: 10, usd: 22, steps: [] });
    expect(model.billed.calls - before.calls).toBe(22);
    expect(whole.variants).toMatchObject([
      {
        failures: 2,
        control: { passRate: 0 },
        remedies: [
          { id: 'files', ceiling: true, appliesTo: 2, rescued: { value: 0.5 }, beyondLuck: false, usd: 8 },
          { id: 'budget', ceiling: false, appliesTo: 1, rescued: { value: 0.5 }, beyondLuck: false, usd: 8 },
        ],
      },
    ]);
    expect((await report(whole.runId, { env })).progress.missing).toBe(0);
    expect(await report('r', { env })).toEqual(before.report);

    const ref = { runId: 'r', case: 'lost', variant: 'loop', attempt: 1 };
    await expect(label(ref, 'over_claim', { env })).rejects.toThrow('Use retrieval, scope, reasoning');
    await label(ref, 'reasoning', { env });
    expect((await report('r', { env })).analyses.patch.variants[0].causes).toMatchObject({
      retrieval: 1,
      reasoning: 1,
    });
  },
);

it.skipIf(cannotRun)('names the fatal step of a task, and pays for nothing twice after a kill', async () => {
  let [isParent, passes, hung] = [true, 0, 0];
  const script = withFatalStep(5, () => isParent && passes++ === 0);
  const model = await using(
    scriptedModel((request) => {
      // The 30th call falls within the search.
      if (model.requests.length !== 30) return script(request);
      hung++;
      return never;
    }),
  );
  const suite = suiteOf(model, { cases: 'cases.yaml', attempts: 2 });
  const p = await using(project({ 'cases.yaml': fatalCases([3]), 'suite.yaml': suite }));
  await p.json('run', 'suite.yaml', '--id', 'r');
  isParent = false;

  const flags = ['r', '--attempts', 1, '--concurrency', 1];
  const killed = p.cli('explain', ...flags);
  await until('a call in flight', () => hung === 1);
  killed.kill('SIGKILL');
  await killed;
  const { steps, usd, state, runId } = await p.json('explain', ...flags);
  expect(state).toBe('finished');
  expect(steps).toMatchObject([
    {
      finding: 'found',
      step: 3,
      did: 'wrong_turn {}',
      before: { passes: 5, scored: 5 },
      after: { passes: 0, scored: 5 },
    },
  ]);
  expect(usd).toBe(model.billed.calls - 10);
  expect(usd).toBe(5 + steps[0].modelCalls);
  const rows = await p.rows(runId);
  expect(rows.reduce((sum, { agent }) => sum + agent.usd, 0)).toBe(usd);
  expect(rows.filter(({ extra }) => !extra)).toHaveLength(1);

  const again = await p.cli('explain', runId);
  expect(again.stdout).toMatch(/Call 3 of 5: wrong_turn {} +5 of 5 +0 of 5/);
  expect(usd).toBe(model.billed.calls - 10);
});
