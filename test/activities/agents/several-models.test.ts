import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { settingsChange } from '../../../domain/reruns/change.js';
import { forecastOf } from '../../../domain/runs/forecast.js';
import { modelNamed } from '../../../domain/runs/lookup.js';
import { folderWith, load, refusal } from '../../adapters/suite-files/load.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { using } from '../../support/using.js';
import { attempt } from './attempt.js';
import { nodeAgent } from './node-agent.js';
import { bug } from './zero-retries.js';

const hi = () => ({ text: 'Hi' });

describe.skipIf(lacksPrograms('bwrap'))('an agent with several models', () => {
  test('gets the one that it names in every dialect, and an error for any other', async () => {
    const server = await using(scriptedModel(hi));
    const spec = (provider, model) => ({ ...server.spec(provider), model });
    const suiteModels = {
      a: spec('openai', 'gpt-a'),
      b: spec('anthropic', 'claude-b'),
      c: spec('google', 'gemini-c'),
      hot: spec('openai', 'gpt-twin'),
      cold: spec('openai', 'gpt-twin'),
    };
    const agent = nodeAgent(`
      const contents = [{ role: 'user', parts: [{ text: 'Hello' }] }];
      const replies = [
        await ask({ ...hello, model: 'cold' }),
        await ask({ model: 'a', input: 'Hello' }, '/v1/responses'),
        await ask({ ...hello, model: 'b', max_tokens: 9 }, '/v1/messages'),
        await ask({ contents }, '/v1beta/models/c:generateContent'),
        await ask({ ...hello, model: 'gpt-a' }),
        await ask({ ...hello, model: 'gpt-twin' }),
        await ask({ contents }, '/v1beta/models/other:generateContent'),
        await ask({ ...hello, model: 'b' }),
      ];
      const listed = await (await fetch(origin + '/v1/models?key=' + key)).json();
      say({
        statuses: replies.map(({ status }) => status),
        errors: await Promise.all(replies.slice(6).map(async (reply) => (await reply.json()).error.message)),
        names: [env.RETRIAL_MODEL, env.RETRIAL_MODELS, listed.data.map(({ id }) => id).join()],
        bases: [env.OPENAI_BASE_URL, env.ANTHROPIC_BASE_URL, env.GEMINI_BASE_URL].filter(Boolean).length,
      });`);
    const { said, totals, events } = await attempt(agent, { suiteModels, models: Object.keys(suiteModels) });

    expect(said()).toEqual({
      statuses: [200, 200, 200, 200, 200, 404, 404, 400],
      errors: [
        'No one model is named "other". Ask for one of: a, b, c, hot, cold',
        'The provider of b is anthropic, which does not serve /chat/completions',
      ],
      names: ['a', 'a,b,c,hot,cold', 'a,b,c,hot,cold'],
      bases: 3,
    });
    expect(server.requests.map(({ model }) => model)).toEqual([
      'gpt-twin',
      'gpt-a',
      'claude-b',
      'gemini-c',
      'gpt-a',
    ]);
    expect(totals.byModel).toMatchObject({
      a: { calls: 2 },
      b: { calls: 1 },
      c: { calls: 1 },
      cold: { calls: 1 },
    });
    expect(events('note').filter(({ caveat }) => caveat)).toHaveLength(1);
  });

  test('spends one budget on all of them, even in parallel', async () => {
    const server = await using(scriptedModel(hi));
    const suiteModels = { a: { ...server.spec(), concurrency: 1 }, b: server.spec() };
    const agent = nodeAgent(`await Promise.all([...'ababab'].map((model) => ask({ ...hello, model })))`);
    const { stop } = await attempt(agent, { suiteModels, models: ['a', 'b'], budget: { modelCalls: 3 } });
    expect([stop.budget, server.requests.length]).toEqual(['modelCalls', 3]);
  });

  test("is not scored where one model's provider refuses every call, though another answers", async () => {
    const server = await using(scriptedModel(({ model }) => (model === 'bad' ? { status: 400 } : hi())));
    const suiteModels = { a: server.spec(), b: { ...server.spec(), model: 'bad' } };
    const agent = nodeAgent(`for (const model of 'ba') await ask({ ...hello, model })`);
    const { fault } = await attempt(agent, { suiteModels, models: ['a', 'b'] });
    expect(fault.message).toContain('bad answered 400');
  });

  test.skipIf(lacksPrograms('temporal'))(
    'keeps the limit of each in a run, and has a bill for each',
    async () => {
      const slow = () => sleep(50).then(hi);
      const [big, small] = [await using(scriptedModel(slow)), await using(scriptedModel(slow))];
      const agent = {
        ...nodeAgent(
          `await Promise.all(['planner', 'worker', 'worker'].map((model) => ask({ ...hello, model })))`,
        ),
        hosts: ['docs.example.test'],
      };
      const suite = {
        cases: bug,
        attempts: 2,
        models: {
          planner: { ...big.spec(), model: 'big', concurrency: 1, price: { input: 10_000, output: 0 } },
          worker: { ...small.spec(), model: 'small', concurrency: 1, price: { input: 1000, output: 0 } },
        },
        variants: [
          { id: 'team', agent, models: ['planner', 'worker'] },
          { id: 'swapped', agent, models: { planner: 'worker', worker: 'planner' } },
        ],
      };
      const p = await using(project({ 'suite.yaml': suite }));
      const { stdout } = await p.cli('run', 'suite.yaml', '--id', 'r');
      const { variants } = await p.json('report', 'r');

      expect([big.peak, small.peak, big.requests.length, small.requests.length]).toEqual([1, 1, 6, 6]);
      expect(variants.find(({ id }) => id === 'team')).toMatchObject({
        model: 'big + small',
        hosts: ['docs.example.test'],
        models: [
          { name: 'planner', model: 'big', calls: 2, usd: 2 },
          { name: 'worker', model: 'small', calls: 4, usd: expect.closeTo(0.4) },
        ],
      });
      expect(stdout).toMatch(/swapped, worker \(big\), in all: 4 calls, 440 tokens and \$4/);
      expect(stdout).toContain('team could reach docs.example.test');
    },
  );
});

describe('a suite with several models', () => {
  const spec = (model, more) => ({ provider: 'openai', model, ...more });
  const models = {
    planner: spec('gpt-5', { temperature: 1 }),
    worker: spec('home-made', { concurrency: 1 }),
  };
  const team = { id: 'team', agent: { command: ['true'] }, models: ['planner', 'worker'] };
  const suiteWith = (variant, more) =>
    folderWith(
      {
        'suite.yaml': {
          cases: './cases',
          sandbox: 'none',
          models,
          variants: [{ ...team, ...variant }],
          ...more,
        },
      },
      { OPENAI_API_KEY: 'made-up' },
    );

  test.each([
    [{ models: ['planner', 'wroker'] }, 'variants[0].models[1]: no model is named "wroker"'],
    [{ models: { helper: 'none' } }, 'variants[0].models.helper: no model is named "none"'],
    [{ models: ['worker', 'worker'] }, 'lists "worker" twice'],
    [{ model: 'worker' }, 'cannot be given with "model"'],
    [{ agent: 'loop' }, 'the loop agent cannot choose between models'],
    [{ budget: { usd: 1 } }, 'no price is known for home-made'],
    [{ agent: { command: ['true'], hosts: ['https://pypi.org/simple'] } }, 'a host with no scheme or path'],
    [{ search: { url: 'http://127.0.0.1:9/search' } }, 'variants[0].search: has no effect here'],
    [{ access: 'rag', search: { url: 'http://127.0.0.1:9', apiKeyEnv: 'NO_SUCH' } }, 'NO_SUCH is not set'],
  ])('refuses %j', async (variant, message) => {
    expect(await refusal(await suiteWith(variant))).toContain(message);
  });

  test('--model replaces each under its old name, and a rerun and a dry run know of each', async () => {
    const folder = await suiteWith({}, { attempts: 2 });
    const loaded = await load(folder);
    const { suite } = loaded;
    const replaced = (await load(folder, { model: 'openai/other' })).suite;
    const { planner, worker } = replaced.variants[0].models;
    expect([planner, worker].map((name) => modelNamed(replaced, name))).toMatchObject([
      { model: 'other', temperature: 1 },
      { model: 'other', concurrency: 1 },
    ]);

    const changeBy = (edit) => {
      const after = { ...suite, models: { ...models, worker: { ...models.worker, ...edit } } };
      return settingsChange(suite, after, suite.variants[0], 'patch');
    };
    expect([changeBy({ model: 'new' }), changeBy({ concurrency: 9 })]).toEqual(['work', 'none']);
    expect(forecastOf(loaded, undefined)).toMatchObject({ mostMs: 20 * 60_000, mostUsd: null });
  });
});
