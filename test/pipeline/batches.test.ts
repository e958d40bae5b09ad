import { describe, expect, test, vi } from 'vitest';
import { openTemporal } from '../../adapters/temporal/connection.js';
import { lacksPrograms } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';

const count = 120;
const soon = { timeout: 200_000, interval: 100 };
const numberIn = ({ messages }) => Number(messages[0].text);

/** Each call costs a dollar, and the model is right on the even questions. */
async function sheet(before, more = {}) {
  const model = await using(
    scriptedModel(
      async (request) =>
        (await before(request)) ?? {
          text: numberIn(request) % 2 ? 'no' : 'yes',
          tokens: { input: 1000, output: 0 },
        },
    ),
  );
  const p = await using(
    project({
      'q.csv': ['id,answer', ...Array.from({ length: count }, (_, at) => `${at},yes`)].join('\n'),
      'suite.yaml': {
        cases: 'q.csv',
        template: { prompt: '{{id}}', expect: { equals: '{{answer}}' } },
        concurrency: 6,
        models: { main: { ...model.spec(), concurrency: 3, price: { input: 1000, output: 0 } } },
        variants: [{ id: 'agent', model: 'main' }],
        ...more,
      },
    }),
  );
  return { model, p };
}

describe.skipIf(lacksPrograms('temporal'))('questions in bulk', () => {
  test('share workflows, keep their limits, and lose only the calls in flight to a kill', async () => {
    let holdFrom = 50;
    const { model, p } = await sheet((request) => {
      if (model.requests.length > holdFrom) return new Promise(() => undefined);
      return numberIn(request) === 100 ? { status: 400, error: 'Not this one' } : undefined;
    });
    const engine = await using(openTemporal({ home: p.env.RETRIAL_HOME, env: p.env }));
    const first = p.cli('run', 'suite.yaml', '--id', 'r');
    await vi.waitUntil(() => model.requests.length === 53, soon);
    first.kill('SIGKILL');
    await first;
    holdFrom = Number.POSITIVE_INFINITY;
    const { variants, spend } = await p.json('resume', 'r');
    expect(variants[0]).toMatchObject({ passes: 59, scored: 119, errors: 1 });
    expect([model.requests.length, model.peak, spend.agent.usd]).toEqual([count + 3, 3, model.billed.calls]);
    expect((await p.trace('r', '7')).map(({ type }) => type).slice(-2)).toEqual(['model_call', 'finished']);
    const types = [];
    for await (const { type } of engine.client.workflow.list()) types.push(type);
    expect(types).toContain('batch');
    expect(types.length).toBeLessThan(count / 2);
  });

  test('stop within one attempt a slot of their cap, and can be cancelled in mid-call', async () => {
    let isHeld = false;
    const { model, p } = await sheet(() => (isHeld ? new Promise(() => undefined) : undefined), {
      maxUsd: 30,
    });
    await using(openTemporal({ home: p.env.RETRIAL_HOME, env: p.env }));
    await p.cli('run', 'suite.yaml', '--id', 'r');
    const paid = model.billed.calls;
    expect(paid).toBeGreaterThanOrEqual(30);
    expect(paid).toBeLessThanOrEqual(33);
    isHeld = true;
    const resumed = p.cli('resume', 'r', '--max-usd', '1000');
    await vi.waitUntil(() => model.requests.length === paid + 3, soon);
    await p.cli('cancel', 'r');
    await resumed;
    expect(await p.json('status', 'r')).toMatchObject({ state: 'cancelled', tally: { error: 0 } });
    expect(model.requests).toHaveLength(paid + 3);
  });
});
