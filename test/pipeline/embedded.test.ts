import { resolve } from 'node:path';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { withTemporal } from '../../adapters/temporal/connection.js';
import { lacksOnPath } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';
import { cannotRun, fixes, never, processesWith, tinyCases, until } from './scene.js';

const suite = { cases: './cases', variants: [{ id: 'ceiling', agent: 'reference' }] };

describe.skipIf(cannotRun)('the embedded engine', () => {
  it('is shared by two commands at once, outlives the one that started it, and stops with the last', async () => {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const model = await using(scriptedModel((request) => released.then(() => fixes(request))));
    const slowSuite = { ...suite, models: { main: model.spec() }, variants: [{ id: 'v', model: 'main' }] };
    const p = await using(project({ ...tinyCases('a'), 'quick.yaml': suite, 'slow.yaml': slowSuite }));

    const commands = [p.cli('run', 'quick.yaml', '--id', 'quick'), p.cli('run', 'slow.yaml', '--id', 'slow')];
    await until('the slow run', () => model.requests.length > 0);
    const quick = await commands[0];
    const [, ui] = /Temporal UI: (http:\/\/127\.0\.0\.1:\d+)/.exec(quick.stderr);
    const query = encodeURIComponent(
      'RetrialRun = "quick" AND RetrialVariant = "ceiling" AND RetrialOutcome = "pass"',
    );
    const found = await until('the attempt to be listed', async () => {
      const reply = await fetch(`${ui}/api/v1/namespaces/default/workflows?query=${query}`);
      return (await reply.json()).executions?.[0];
    });
    expect(found.execution.workflowId).toBe('run/quick/a/ceiling/1');

    release();
    const slow = await commands[1];
    expect([quick.exitCode, slow.exitCode]).toEqual([0, 0]);
    expect(slow.stderr).toContain(ui);
    expect(slow.stderr).toMatch(/^1\/1 attempts, 1 passed, \$0 spent$/m);
    expect(processesWith(p.dir)).toEqual([]);
    expect((await p.json('list')).map(({ runId, state }) => `${runId} ${state}`).sort()).toEqual([
      'quick finished',
      'slow finished',
    ]);
  });

  it('says that a detached run has no worker, and lets a command take it over', async () => {
    const p = await using(project({ ...tinyCases('a'), 'suite.yaml': suite }));
    const detached = await p.cli('run', 'suite.yaml', '--id', 'r', '--detach');
    expect(detached).toMatchObject({
      exitCode: 0,
      stdout: 'r',
      stderr: expect.stringContaining('retrial worker'),
    });
    expect((await p.json('resume', 'r')).variants[0].passRate.value).toBe(1);
  });

  it("neither joins nor ends the workflow of another store's run with the same id", async () => {
    const p = await using(project({ ...tinyCases('a', 'b'), 'suite.yaml': suite }));
    const elsewhere = { env: { RETRIAL_STORE: 'other' } };
    await p.cli('run', 'suite.yaml', '--id', 'r', '--detach', elsewhere);
    expect(await p.cli('run', 'suite.yaml', '--id', 'r', '--detach')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("Another store's run named r"),
    });
    const theirs = JSON.parse((await p.cli('report', 'r', '--json', elsewhere)).stdout);
    await withTemporal(await openServices(p.env), async ({ client }) => {
      const { memo } = await client.workflow.getHandle('run/r').describe();
      expect(memo.createdAt).toBe(theirs.createdAt);
    });
  });

  it('exits with 1 when an operator has terminated an attempt', async () => {
    const model = await using(scriptedModel(() => never));
    const silent = { ...suite, models: { main: model.spec() }, variants: [{ id: 'v', model: 'main' }] };
    const p = await using(project({ ...tinyCases('a'), 'suite.yaml': silent }));
    const command = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('the call', () => model.requests.length > 0);
    await withTemporal(await openServices(p.env), ({ client }) =>
      client.workflow.getHandle('run/r/a/v/1').terminate(),
    );
    expect(await command).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('1 attempt left no result'),
    });
  });

  it.skipIf(lacksOnPath('unshare'))('runs, and signs a label, under a uid that has no name', async () => {
    const card = { id: 'c', report: 'It broke.', expected_verdict: 'code_bug' };
    const floor = { cases: 'card.yaml', variants: [{ id: 'v', agent: 'noop' }] };
    const p = await using(project({ 'card.yaml': card, 'suite.yaml': floor }));
    const nameless = ['--user', '--map-user=54321', process.execPath, resolve('dist/clients/cli/main.js')];
    const cli = (...args) =>
      execa('unshare', [...nameless, ...args], { cwd: p.dir, env: p.env, extendEnv: false });
    await cli('run', 'suite.yaml', '--id', 'r');
    const { stdout } = await cli('label', 'r', 'c', 'v', '1', 'under_claim', '--json');
    expect(stdout).toMatch(/"by": ?"54321"/);
  });

  it('refuses a wrong id, a taken id and an unknown run with exit code 2', async () => {
    const p = await using(project({ ...tinyCases('a'), 'suite.yaml': suite }));
    await p.cli('run', 'suite.yaml', '--id', 'r', '--detach');
    expect((await p.json('cancel', 'r')).state).toBe('cancelled');
    const refusals = [
      [['run', 'suite.yaml', '--id', '../r'], '--id'],
      [['run', 'suite.yaml', '--id', 'r'], 'retrial resume r'],
      [['resume', 'other'], 'no run named "other"'],
      [['trace', 'r', 'b'], 'no case named "b"'],
    ];
    for (const [args, said] of refusals) {
      expect(await p.cli(...args)).toMatchObject({
        exitCode: 2,
        stdout: '',
        stderr: expect.stringContaining(said),
      });
    }
  });
});
