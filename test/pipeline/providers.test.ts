import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';
import { cannotRun, fixes, never, numbered, shell, tinyCases } from './scene.js';

const providers = ['openai', 'anthropic', 'google', 'openai-compatible'];
const price = { input: 1000, output: 10_000, cacheRead: 100 };
const tokens = { input: 1000, output: 10, cacheRead: 600 };

describe.skipIf(cannotRun)('the loop agent', () => {
  let model;
  let p;
  let ran;
  let limitedSince;
  const result = async (variant) => (await p.json('trace', 'r', 'a', variant)).result;
  const requestsTo = (name) => model.requests.filter((request) => request.model === name);
  const scripts = {
    works: (request) => ({ ...fixes(request), tokens }),
    forever: () => shell('echo right > answer.txt'),
    silent: ({ turn }) => (turn ? never : shell('echo right > answer.txt')),
    limited(request) {
      limitedSince ??= Date.now();
      return Date.now() - limitedSince < 12_000
        ? { status: 429, headers: { 'retry-after': '2' } }
        : fixes(request);
    },
    alwaysLimited: () => ({ status: 429, error: 'Slow down' }),
    flaky: (request) => [{ status: 500 }, { cut: true }][requestsTo('flaky').length - 1] ?? fixes(request),
    tooLong: (request) =>
      request.turn ? { status: 400, error: 'maximum context length exceeded' } : fixes(request),
    leaky: ({ turn }) =>
      turn
        ? { status: 400, error: `Bad key ${model.env.SCRIPTED_KEY}` }
        : { ...shell('env'), text: model.env.SCRIPTED_KEY },
    writesMatch: ({ turn }) =>
      turn ? { text: 'It says right.' } : shell('echo rightly | cut -c-5 > answer.txt; echo rightly'),
    prompted: () => ({ text: 'No.' }),
  };

  beforeAll(async () => {
    model = await scriptedModel((request) => scripts[request.model](request));
    const named = (name, provider, more) => ({ ...model.spec(provider), model: name, price, ...more });
    const models = {
      ...Object.fromEntries(Object.keys(scripts).map((name) => [name, named(name, 'anthropic')])),
      ...Object.fromEntries(providers.map((provider) => [provider, named('works', provider)])),
      responses: named('works', 'openai', { api: 'responses' }),
      alwaysLimited: named('alwaysLimited', 'openai', { retryFor: '8s' }),
    };
    const budgets = { modelCalls: 2, toolCalls: 1, tokens: 200, usd: 0.3 };
    const variants = [
      ...[...providers, 'responses', 'alwaysLimited', 'flaky', 'tooLong', 'leaky', 'writesMatch'].map(
        (id) => ({
          id,
          model: id,
        }),
      ),
      ...Object.entries(budgets).map(([id, most]) => ({ id, model: 'forever', budget: { [id]: most } })),
      { id: 'time', model: 'silent', budget: { time: '10s' } },
      { id: 'limited', model: 'limited', budget: { time: '10s' } },
      {
        id: 'prompted',
        model: 'prompted',
        prompts: { system: 'system.txt', task: 'task.txt' },
        skills: ['skill.md'],
      },
    ];
    const texts = {
      'system.txt': 'Be terse.',
      'task.txt': 'Before {{task}} after $&',
      'skill.md': 'Use grep.',
    };
    const suite = {
      cases: './cases',
      concurrency: 6,
      redact: ['rightly'],
      models,
      variants: variants.reverse(),
    };
    p = await project({ ...tinyCases('a'), ...texts, 'suite.yaml': suite }, model.env);
    ran = await p.cli('run', 'suite.yaml', '--id', 'r');
    expect(ran.stdout, ran.stderr).toContain('Pass rate');
  });
  afterAll(() => Promise.all([p?.close(), model?.close()]));

  it.each([...providers, 'responses'])(
    'fixes a bug through %s, with the tokens and the price that were billed',
    async (id) => {
      const { outcome, agent } = await result(id);
      expect(outcome).toBe('pass');
      expect(agent).toMatchObject({ calls: 2, input: 2000, output: 20, cacheRead: 1200 });
      expect(agent.usd).toBeCloseTo(0.8 + 0.2 + 0.12);
    },
  );

  it("asks Anthropic to cache the system prompt and the conversation's end", () => {
    const { body } = requestsTo('works').findLast(({ protocol }) => protocol === 'anthropic');
    expect(body.system.at(-1).cache_control).toEqual({ type: 'ephemeral' });
    expect(body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });
  });

  it.each([
    ['modelCalls', { calls: 2 }],
    ['toolCalls', { calls: 2 }],
    ['tokens', { calls: 2 }],
    ['usd', { calls: 2 }],
    // The call that was in flight when the time ran out may be billed.
    ['time', { calls: 2, estimated: 1 }],
  ])('stops at its %s budget, and what it left is graded', async (budget, agent) => {
    expect(await result(budget)).toMatchObject({
      outcome: 'pass',
      stop: { reason: 'budget', budget },
      agent,
    });
  });

  it('is graded on what it left when its context is full', async () => {
    expect(await result('tooLong')).toMatchObject({ outcome: 'pass', stop: { reason: 'context_full' } });
  });

  it("takes a variant's own prompts and skills", () => {
    const [{ system, messages }] = requestsTo('prompted');
    expect(system).toBe('Be terse.\n\n<skill>\nUse grep.\n</skill>');
    expect(messages[0].text).toMatch(/^Before .*Fix <a>.* after \$&$/s);
  });

  it('goes on after a 500 and a cut connection, of which only the cut reply is billed', async () => {
    expect(await result('flaky')).toMatchObject({ outcome: 'pass', tries: 1, agent: { calls: 3 } });
  });

  it('fault 14, rate limits eat the budget: a wait longer than the time budget still succeeds', async () => {
    const { outcome, stop, waitedMs, ms } = await result('limited');
    expect({ outcome, stop }).toEqual({ outcome: 'pass', stop: { reason: 'answered' } });
    expect(waitedMs).toBeGreaterThan(ms);
  });

  it('fault 14: a rate limit that never lifts is an error, and the wait is shown meanwhile', async () => {
    expect(await result('alwaysLimited')).toMatchObject({
      outcome: 'error',
      reason: expect.stringContaining('429'),
    });
    expect(ran.stderr).toMatch(/waiting: \w+ answered 429/);
    expect(ran.exitCode).toBe(1);
  });

  it("lets no key into the store, the output or Temporal's files", async () => {
    expect((await result('leaky')).reason).toContain('Bad key [redacted]');
    const entries = await readdir(join(p.dir, '.retrial'), { recursive: true, withFileTypes: true });
    const files = entries
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    const everything = [
      ran.stdout,
      ran.stderr,
      ...(await Promise.all(files.map((file) => readFile(file, 'latin1')))),
    ];
    expect(files.some((file) => file.endsWith('temporal.db'))).toBe(true);
    expect(everything.filter((text) => text.includes(model.env.SCRIPTED_KEY))).toEqual([]);
  });

  it('runs a command as it was written, though a redact pattern matches it and its output', async () => {
    const { result, events } = await p.json('trace', 'r', 'a', 'writesMatch');
    expect(result.outcome).toBe('pass');
    expect(events.find(({ type }) => type === 'tool_result').output.trim()).toBe('[redacted]');
  });

  it('prints a trace that can be read', async () => {
    const { stdout } = await p.cli('trace', 'r', 'a', 'google');
    expect(stdout).toMatch(
      /Prompt\n.*Fix <a>.*Model works: 1,000 tokens in \(600 cached\), 10 out.*-> shell.*Tool shell.*\+right.*\npass: /s,
    );
  });
});

describe.skipIf(cannotRun)('a run', () => {
  const suite = (spec, more) => ({
    cases: './cases',
    models: { main: spec },
    variants: [{ id: 'v', model: 'main' }],
    ...more,
  });

  it('fault 14: stops early on a 401, names the variable, and goes on once the key is right', async () => {
    const model = await using(
      scriptedModel((request) =>
        request.headers.authorization === 'Bearer the-right-key' ? fixes(request) : { status: 401 },
      ),
    );
    const files = {
      ...tinyCases(...numbered(4)),
      'suite.yaml': suite(model.spec('openai'), { concurrency: 1 }),
    };
    const p = await using(project(files, model.env));
    const { exitCode, stderr } = await p.cli('run', 'suite.yaml', '--id', 'r');
    expect(exitCode).toBe(1);
    expect(stderr).toContain('Check the key in SCRIPTED_KEY');
    expect(model.requests).toHaveLength(1);

    const unset = await p.cli('resume', 'r', { env: { SCRIPTED_KEY: '' } });
    expect(unset).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('SCRIPTED_KEY is not set') });
    const resumed = await p.cli('resume', 'r', '--json', { env: { SCRIPTED_KEY: 'the-right-key' } });
    expect(resumed.exitCode).toBe(0);
    expect(JSON.parse(resumed.stdout).variants[0]).toMatchObject({ scored: 4, errors: 0 });
  });

  it('fault 15, repeats from a cache: four attempts make four calls', async () => {
    const model = await using(
      scriptedModel(() => shell(model.requests.length % 2 ? 'echo right > answer.txt' : 'true')),
    );
    const settings = { attempts: 4, concurrency: 1, budget: { modelCalls: 1 } };
    const p = await using(project({ ...tinyCases('a'), 'suite.yaml': suite(model.spec(), settings) }));
    const { variants } = await p.json('run', 'suite.yaml');
    expect(variants[0]).toMatchObject({ scored: 4, passRate: { value: 0.5 } });
    expect(model.requests).toHaveLength(4);
  });
});
