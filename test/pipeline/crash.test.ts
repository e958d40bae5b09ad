import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { Journal } from '../../adapters/store/journal.js';
import { Redactor } from '../../domain/trace/redactor.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';
import { cannotRun, caseOf, fixes, never, processesWith, shell, tinyCases, until } from './scene.js';

const suiteFor = (model, more = {}) => ({
  cases: './cases',
  models: { main: model.spec() },
  variants: [{ id: 'loop', model: 'main' }],
  ...more,
});

async function kill(command) {
  command.kill('SIGKILL');
  await command;
}

describe.skipIf(cannotRun)('a run that is interrupted', () => {
  it('fault 12, resuming loses work: after two kills, only the calls in flight are made again', async () => {
    const steps = [shell('echo -n ri > answer.txt'), shell('echo ght >> answer.txt'), { text: 'Fixed.' }];
    let hangAt = 1;
    const model = await using(
      scriptedModel((request) =>
        caseOf(request) === 'slow' && request.turn === hangAt ? never : steps[request.turn],
      ),
    );
    const calls = (id) => model.requests.filter((request) => caseOf(request) === id).map(({ turn }) => turn);
    const p = await using(
      project({ ...tinyCases('quick', 'slow'), 'suite.yaml': suiteFor(model, { concurrency: 1 }) }),
    );

    const first = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('the second call', () => calls('slow').includes(1));
    await kill(first);
    await until('the server to stop', () => processesWith(p.dir).length === 0);
    expect(await p.json('status', 'r')).toMatchObject({
      state: 'interrupted',
      tally: { planned: 2, pass: 1 },
    });

    hangAt = 2;
    const second = p.cli('resume', 'r');
    await until('the third call', () => calls('slow').includes(2));
    await kill(second);

    hangAt = -1;
    const { variants } = await p.json('resume', 'r');
    expect(variants[0]).toMatchObject({ scored: 2, errors: 0, passRate: { value: 1 } });
    expect(calls('quick')).toEqual([0, 1, 2]);
    expect(calls('slow')).toEqual([0, 1, 1, 2, 2]);
    const events = await p.trace('r', 'slow');
    expect(events.filter(({ type }) => type === 'try_started').map(({ resumed }) => resumed)).toEqual([
      false,
      true,
      true,
    ]);
    expect(events.filter(({ type }) => type === 'model_call')).toHaveLength(3);

    expect((await p.cli('resume', 'r')).exitCode).toBe(0);
    expect(model.requests).toHaveLength(8);
  });

  it("fault 13, usage resets: tokens and budgets count what came before a crash, with Temporal's database gone too", async () => {
    let crashed = false;
    const model = await using(
      scriptedModel(({ turn }) => {
        if (turn === 0) return { ...shell('echo right > answer.txt'), tokens: { input: 90, output: 10 } };
        return crashed ? { ...shell('true'), tokens: { input: 45, output: 5 } } : never;
      }),
    );
    const p = await using(
      project({ ...tinyCases('a'), 'suite.yaml': suiteFor(model, { budget: { tokens: 140 } }) }),
    );
    const command = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('the second call', () => model.requests.length === 2);
    await kill(command);
    await until('the server to stop', () => processesWith(p.dir).length === 0);
    await rm(join(p.dir, '.retrial/temporal'), { recursive: true });
    await rm(join(p.dir, '.retrial/cache'), { recursive: true });

    crashed = true;
    await p.json('resume', 'r');
    const { result } = await p.json('trace', 'r', 'a');
    expect(result).toMatchObject({ outcome: 'pass', stop: { reason: 'budget', budget: 'tokens' } });
    expect(result.agent.input + result.agent.output).toBe(150);
  });

  it('fault 39, a replay drifts: a command or a file that now gives another result is recorded', async () => {
    const scripts = {
      steady: [shell('echo right > answer.txt; echo took 0.$(date +%N)s')],
      loud: [shell('date +%N')],
      silent: [shell('date +%N > stamp'), { toolCalls: [{ name: 'read_file', input: { path: 'stamp' } }] }],
    };
    let hung = 0;
    const model = await using(
      scriptedModel(
        (request) => scripts[caseOf(request)][request.turn] ?? (hung++ < 3 ? never : { text: 'Done.' }),
      ),
    );
    const p = await using(project({ ...tinyCases(...Object.keys(scripts)), 'suite.yaml': suiteFor(model) }));
    const command = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('three calls in flight', () => hung === 3);
    await kill(command);
    const { caveats } = await p.json('resume', 'r');
    expect(caveats).toContainEqual(expect.stringMatching(/gave another result.*\(2 attempts of loop\)/));
    expect(JSON.stringify(await p.trace('r', 'silent'))).toContain('Replayed, the read_file call');
    expect(JSON.stringify(await p.trace('r', 'steady'))).not.toContain('Replayed');
  });

  it('does not wait for ever on replaying a command that the time budget had stopped', async () => {
    const model = await using(scriptedModel(() => never));
    const p = await using(
      project({ ...tinyCases('a'), 'suite.yaml': suiteFor(model, { budget: { time: '10s' } }) }),
    );
    await p.cli('run', 'suite.yaml', '--id', 'r', '--detach');
    const ref = { runId: 'r', case: 'a', variant: 'loop', attempt: 1 };
    const journal = await Journal.open(
      (await openServices(p.env)).store,
      ref,
      new Redactor({}),
      new AbortController().signal,
    );
    const call = { name: 'shell', input: { command: 'echo right > answer.txt; sleep 6000' } };
    const tokens = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
    await journal.append({ type: 'try_started', worker: 'w', resumed: false });
    await journal.append({
      type: 'model_call',
      model: 'm',
      text: '',
      toolCalls: [{ id: '1', ...call }],
      tokens,
      usd: 0,
      ms: 1,
    });
    journal.clock = { now: () => 10_000, off: (work) => work() };
    await journal.append({ type: 'tool_result', callId: '1', ...call, output: '', isError: true, ms: 5000 });

    await p.json('resume', 'r');
    expect((await p.json('trace', 'r', 'a')).result).toMatchObject({
      outcome: 'pass',
      stop: { budget: 'time' },
    });
    expect(model.requests).toEqual([]);
  });

  it('Ctrl-C keeps a reply that arrives in time, scores nothing, and says how to resume', async () => {
    let answer;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    const model = await using(scriptedModel((request) => answered.then(() => fixes(request))));
    const p = await using(project({ ...tinyCases('a'), 'suite.yaml': suiteFor(model) }));
    const command = p.cli('run', 'suite.yaml', '--id', 'r');
    let said = '';
    command.stderr.on('data', (text) => {
      said += text;
    });
    await until('the first call', () => model.requests.length === 1 && said.includes('Temporal UI'));
    command.kill('SIGINT');
    await until('the advice', () => said.includes('retrial resume r'));
    answer();
    expect((await command).exitCode).toBe(130);
    expect(processesWith(p.dir)).toEqual([]);
    expect(await p.rows('r')).toEqual([]);

    expect((await p.json('resume', 'r')).variants[0].passRate.value).toBe(1);
    expect(model.requests.map(({ turn }) => turn)).toEqual([0, 1]);
  });

  it('a cancel from another command ends every process, scores nothing, and can be resumed', async () => {
    const marker = `sleep ${600 + Math.random()}`;
    const model = await using(
      scriptedModel(({ turn }) => (turn ? { text: 'Done.' } : shell(`${marker} & ${marker}`))),
    );
    const p = await using(
      project({ ...tinyCases('a', 'b', 'c'), 'suite.yaml': suiteFor(model, { concurrency: 2 }) }),
    );
    const command = p.cli('run', 'suite.yaml', '--id', 'r');
    await until('both attempts', () => model.requests.length === 2 && processesWith(marker).length >= 4);
    const live = await p.json('status', 'r');
    expect(live).toMatchObject({ state: 'running', concurrency: 2 });

    expect(await p.json('cancel', 'r')).toMatchObject({ state: 'cancelled', tally: { fail: 0, error: 0 } });
    expect(processesWith(marker)).toEqual([]);
    const { exitCode, stderr } = await command;
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/was cancelled.*\n.*retrial resume r/);
    expect(model.requests).toHaveLength(2);
  });
});
