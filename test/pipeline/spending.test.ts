import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { trace } from '../../clients/sdk/index.js';
import { leaveLateBill } from '../support/late-bill.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { startCluster } from '../support/temporal.js';
import { using } from '../support/using.js';
import { cannotRun, caseOf, fixes, never, numbered, shell, tinyCases, until } from './scene.js';

/** A scripted call reads 100 tokens, and so costs a dollar. */
const price = { input: 10_000, output: 0 };
const suiteFor = (model, more = {}) => ({
  cases: './cases',
  concurrency: 1,
  models: { main: { ...model.spec(), price } },
  variants: [{ id: 'loop', model: 'main' }],
  ...more,
});

describe.skipIf(cannotRun)('what a run spends', () => {
  it('fault 36, spending is lost: a cancelled attempt counts, once, and a steered cap outlasts its workflow', async () => {
    let hangs = true;
    const model = await using(
      scriptedModel(({ turn }) => (turn < 2 ? shell('true') : hangs ? never : { text: 'Done.' })),
    );
    const p = await using(
      project({ ...tinyCases(...numbered(6)), 'suite.yaml': suiteFor(model, { maxUsd: 100 }) }),
    );
    const running = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('the third call', () => model.requests.length === 3);
    // The third call is never answered, so it is counted at four bytes a token.
    const guess = Math.ceil(Buffer.byteLength(JSON.stringify(model.requests[2].body)) / 4) / 100;
    const withGuess = (usd) => expect.closeTo(usd + guess);
    const maxUsd = 5 + guess;
    await p.cli('steer', 'r', '--max-usd', maxUsd);
    expect(await p.json('cancel', 'r')).toMatchObject({
      state: 'cancelled',
      maxUsd,
      tally: { usd: withGuess(2) },
    });
    await running;
    expect((await p.json('report', 'r')).spend.paid).toMatchObject({
      calls: 3,
      estimated: 1,
      usd: withGuess(2),
    });

    hangs = false;
    await p.cli('resume', 'r');
    expect(model.billed.calls).toBe(6);
    expect(await p.json('status', 'r')).toMatchObject({
      state: 'paused',
      maxUsd,
      tally: { fail: 2, usd: withGuess(6) },
    });
  });

  it("fault 36: what an attempt spent before an operator ended its workflow counts against the run's cap", async () => {
    const cluster = await using(startCluster());
    const model = await using(scriptedModel(({ turn }) => (turn < 2 ? shell('true') : never)));
    const p = await using(
      project({ ...tinyCases('a', 'b'), 'suite.yaml': suiteFor(model, { maxUsd: 2 }) }, cluster.env),
    );
    const running = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('the third call', () => model.requests.length === 3);
    await cluster.client.workflow.getHandle(`run/r/${caseOf(model.requests[0])}/loop/1`).terminate();
    await running;
    expect((await p.json('status', 'r')).state).toBe('paused');
    // The third call is journalled too, as an estimate, once the worker hears that its workflow has ended.
    const { calls, estimated = 0 } = (await p.json('report', 'r')).spend.paid;
    expect(calls - estimated).toBe(2);
    expect(model.requests).toHaveLength(3);
  });

  it('shows a bill that came after the result in the report, the trace and a rerun alike', async () => {
    const model = await using(scriptedModel(() => ({ text: 'Done.' })));
    const p = await using(project({ ...tinyCases('a'), 'suite.yaml': suiteFor(model, { attempts: 1 }) }));
    await p.cli('run', 'suite.yaml', '--id', 'r');
    await leaveLateBill(p, '', { runId: 'r', variant: 'loop', by: 'agent' });

    expect((await p.json('report', 'r')).spend.paid).toMatchObject({ calls: 2, usd: 2 });
    await p.cli('rerun', 'r', '--attempts', 2, '--id', 'more');
    for (const runId of ['r', 'more']) {
      const { result } = await trace(runId, { case: 'a', env: p.env });
      expect(result?.agent, runId).toMatchObject({ calls: 2, usd: 2 });
    }
    expect((await p.json('report', 'more')).spend.paid).toMatchObject({ calls: 1, usd: 1 });
  });

  it('fault 41, work is throttled: a judge with a concurrency of 1 holds no agent back, and is never asked twice at once', async () => {
    const agent = await using(
      scriptedModel(async (request) => {
        await until('all four agents', () => agent.requests.length >= 4);
        return fixes(request);
      }),
    );
    const judge = await using(scriptedModel(() => sleep(100, { text: 'No idea.' })));
    const suite = suiteFor(agent, {
      concurrency: 4,
      judge: 'judge',
      models: { main: agent.spec(), judge: { ...judge.spec(), concurrency: 1 } },
    });
    const p = await using(project({ ...tinyCases(...numbered(4)), 'suite.yaml': suite }));
    const { variants } = await p.json('run', 'suite.yaml');
    expect(variants[0]).toMatchObject({ scored: 4, errors: 0 });
    expect([agent.peak, judge.peak, judge.requests.length]).toEqual([4, 1, 12]);
  });

  it('fault 38, stale settings: more attempts say that they use the frozen prompt, and how to use the new one', async () => {
    const model = await using(scriptedModel(() => ({ text: 'Done.' })));
    const variants = [{ id: 'loop', model: 'main', prompts: { system: './system.txt' } }];
    const p = await using(
      project({ ...tinyCases('a'), 'system.txt': 'Old.', 'suite.yaml': suiteFor(model, { variants }) }),
    );
    await p.cli('run', 'suite.yaml', '--id', 'r');
    await p.write({ 'system.txt': 'New.' });
    const frozen = await p.cli('rerun', 'r', '--attempts', 2, '--dry-run');
    expect(frozen.stderr).toMatch(/use the prompts, skills and settings that r froze.* add --changed/);
    await p.cli('rerun', 'r', '--attempts', 2, '--changed');
    expect(model.requests.map(({ system }) => system)).toEqual(['Old.', 'New.', 'New.']);
  });

  it("fault 42, another store's run: it cannot be cancelled or steered, and is not shown as this store's", async () => {
    const cluster = await using(startCluster());
    const model = await using(scriptedModel(() => never));
    const files = { ...tinyCases('a'), 'suite.yaml': suiteFor(model) };
    const [ours, theirs] = await Promise.all([1, 2].map(() => using(project(files, cluster.env))));
    await ours.cli('run', 'suite.yaml', '--id', 'r', '--detach');
    await cluster.client.workflow.getHandle('run/r').terminate();
    theirs.cli('run', 'suite.yaml', '--id', 'r');
    await until('their call', () => model.requests.length === 1);
    for (const command of [['cancel'], ['pause'], ['steer', '--max-usd', 1], ['resume']]) {
      const { exitCode, stderr } = await ours.cli(...command, 'r');
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Another store's run named r")]);
    }
    expect((await ours.json('status', 'r')).state).toBe('interrupted');
    expect((await theirs.json('status', 'r')).state).toBe('running');
  });
});
