import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { prepareFork } from '../../clients/sdk/fork.js';
import { rerun } from '../../clients/sdk/index.js';
import { act, answer, grep, refusal } from '../kinds/triage/support/world.js';
import { cannotRun, caseOf, shell, tinyCases } from '../pipeline/scene.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';

/** Six calls. The fourth copies what the first three wrote, which is the right answer only when it is told to. */
function sixSteps(request) {
  const isTold = JSON.stringify([request.system, request.messages]).includes('COPY');
  const steps = [
    shell('printf ri > part; date; mktemp'),
    shell(caseOf(request) === 'random' ? 'cat /proc/sys/kernel/random/uuid' : 'printf gh >> part; ls -l'),
    shell('echo t >> part'),
    shell(isTold ? 'cp part answer.txt' : 'true'),
    shell('cat part'),
  ];
  return steps[request.turn] ?? { text: 'Done.' };
}

describe.skipIf(cannotRun)('a fork', () => {
  let model: Awaited<ReturnType<typeof scriptedModel>>;
  let p: Awaited<ReturnType<typeof project>>;
  let parentReport = '';
  const fork = (id, ...flags) => p.json('fork', 'r', 'a', 'loop', '--id', id, '--attempts', 1, ...flags);

  beforeAll(async () => {
    model = await scriptedModel(sixSteps);
    // A dollar a call.
    const price = { input: 10_000, output: 0 };
    const suite = {
      cases: 'cases',
      models: { m: { ...model.spec(), price }, other: { ...model.spec('anthropic'), price } },
      variants: [
        { id: 'loop', model: 'm' },
        { id: 'floor', agent: 'noop' },
      ],
    };
    p = await project(
      { ...tinyCases('a', 'random'), 'suite.yaml': suite, 'skill.md': 'Be brief.' },
      model.env,
    );
    await p.json('run', 'suite.yaml', '--id', 'r');
    parentReport = (await p.cli('report', 'r', '--json')).stdout;
  });
  afterAll(() => Promise.all([p.close(), model.close()]));

  it('at 3 of 6 pays for no kept call, sees their edits, and leaves the parent as it was', async () => {
    model.requests.length = 0;
    const report = await fork('f', '--at', 3, '--say', 'COPY it', '--attempts', 4);
    expect(model.requests.map(({ turn }) => turn).sort()).toEqual(
      [3, 4, 5].flatMap((turn) => Array(8).fill(turn)),
    );
    expect(report.parent.runId).toBe('r');
    expect(report.fork).toMatchObject({
      control: { passes: 0, scored: 4 },
      changed: { passes: 4, scored: 4 },
      beyondLuck: true,
    });
    expect(report.spend.paid).toMatchObject({ calls: 24, usd: 24 });
    expect((await p.json('status', 'f')).tally.usd).toBe(24);
    expect((await p.cli('report', 'r', '--json')).stdout).toBe(parentReport);

    // The gathered trace is only a copy, so the kept steps survive its loss.
    writeFileSync(join(p.env.RETRIAL_HOME, 'store/runs/f/attempts/a/changed/1/trace.jsonl'), '');
    const calls = (await p.trace('f', 'a', 'changed')).filter(({ type }) => type === 'model_call');
    expect(calls.map(({ kept = false }) => kept)).toEqual([true, true, true, false, false, false]);
  });

  it('counts kept calls toward the budget, and takes another model, skill and tool result', async () => {
    model.requests.length = 0;
    const changes = ['--model', 'other', '--skill', 'skill.md', '--tool-result', 'COPY', '--budget', 'usd=4'];
    const report = await fork('g', '--at', 3, ...changes);
    const [request, ...more] = model.requests.filter(({ protocol }) => protocol === 'anthropic');
    expect(more).toEqual([]);
    expect(request.system).toContain('Be brief.');
    expect(request.messages.at(-1).text).toBe('COPY');
    expect(report.fork).toMatchObject({ control: { passes: 0 }, changed: { passes: 1 }, beyondLuck: false });
    expect(report.variants[1].stops).toMatchObject([{ reason: 'budget', budget: 'usd' }]);
  });

  it('is an error, and calls no model, where the replay does not reproduce the journal', async () => {
    model.requests.length = 0;
    const { stdout, exitCode } = await p.cli('fork', 'r', 'random', 'loop', '--at', 3, '--attempts', 1);
    expect(exitCode).toBe(1);
    expect(stdout.replace(/\s+/g, ' ')).toContain(
      'the shell of model call 2 now gives another result. Fork at 1',
    );
    expect(model.requests).toEqual([]);
  });

  it('refuses what cannot be forked, and is no parent for a rerun', async () => {
    const services = await openServices(p.env);
    const prepare = (variant, options, attempt = 1) =>
      prepareFork(services, { runId: 'r', case: 'a', variant, attempt }, options);
    await expect(prepare('loop', { at: 7 })).rejects.toThrow('made 6 model calls, so give 0 to 6');
    await expect(prepare('floor', { at: 1 })).rejects.toThrow('can be forked only at 0');
    await expect(prepare('loop', { at: 0, toolResult: '' })).rejects.toThrow('no tool was called');
    await expect(prepare('loop', { at: 0 }, 2)).rejects.toThrow('has not made a/loop/2');
    await expect(prepare('loop', { at: 0, say: ' ' })).rejects.toThrow('expected some text');
    await expect(rerun('f', { env: p.env })).rejects.toThrow('is a fork');
  });
});

it.skipIf(cannotRun)('forks a patch and a triage attempt that 0.1.0 stored', async () => {
  const model = await using(
    scriptedModel((request) =>
      request.tools.includes('shell')
        ? { text: 'Done.' }
        : act(request, [grep('order=7')], answer('user_error', refusal)),
    ),
  );
  const p = await using(project());
  const store = join(p.env.RETRIAL_HOME, 'store');
  mkdirSync(store, { recursive: true });
  await execa('tar', [
    '-xzf',
    'test/compatibility/fixtures/0.1.0/store.tar.gz',
    '--no-same-owner',
    '-C',
    store,
  ]);
  // The stored suites name the port on which their model listened then.
  const records = ['patch', 'triage'].map((id) => join(store, 'runs', id, 'run.json'));
  await execa('sed', ['-Ei', `s,http://127.0.0.1:[0-9]+,${model.url},g`, ...records]);
  for (const attempt of [
    ['patch', 'a', 'fixer'],
    ['triage', 'one', 'flaky'],
  ]) {
    const { fork } = await p.json('fork', ...attempt, '--at', 1, '--attempts', 1);
    expect(fork.control).toEqual({ passes: 1, scored: 1 });
  }
  expect(model.requests.map(({ turn }) => turn)).toEqual([1, 1]);
});
