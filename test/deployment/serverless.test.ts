import { once } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { requireProgram } from '../../adapters/programs/programs.js';
import { waitUntil } from '../../adapters/programs/servers.js';
import { cannotRun, shell, tinyCases, until } from '../pipeline/scene.js';
import { lacksPrograms } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { startSeaweed } from '../support/seaweed.js';
import { startCluster } from '../support/temporal.js';
import { using } from '../support/using.js';

const suiteFor = (model, more = {}) => ({
  cases: './cases',
  models: { main: model.spec() },
  variants: [{ id: 'agent', model: 'main' }],
  ...more,
});
const triesIn = (events) => events.filter(({ type }) => type === 'try_started');

describe.skipIf(cannotRun || lacksPrograms('weed'))('short-lived workers, each with an empty disk', () => {
  let cluster;
  let s3;
  const envFor = (queue) => ({ ...cluster.env, ...s3.env, RETRIAL_TASK_QUEUE: queue });

  beforeAll(async () => {
    [cluster, s3] = await Promise.all([startCluster(), startSeaweed()]);
  });
  afterAll(() => Promise.all([cluster?.close(), s3?.close()]));

  test('finish an attempt that outlives four of them, with no call repeated and no retry used up', async () => {
    const env = { ...envFor('jobs'), RETRIAL_GRACE: '2m' };
    const steps = [
      'printf r > answer.txt',
      'printf ig >> answer.txt',
      'printf h >> answer.txt',
      'echo t >> answer.txt',
    ];
    let worker;
    const model = await using(
      scriptedModel(async ({ turn }) => {
        if (turn === steps.length) return { text: 'Fixed.' };
        worker.kill('SIGTERM');
        await until('it to begin to hand over', () => worker.said.includes('Handing over'));
        return shell(steps[turn]);
      }),
    );
    const submitter = await using(project({ ...tinyCases('one'), 'suite.yaml': suiteFor(model) }, env));
    await submitter.cli('run', 'suite.yaml', '--id', 'jobs', '--detach');

    while ((await cluster.client.workflow.getHandle('run/jobs').describe()).status.name === 'RUNNING') {
      worker = Object.assign((await using(project({}, env))).cli('worker', '--until-idle', '2s'), {
        said: '',
      });
      worker.stderr.on('data', (text) => Object.assign(worker, { said: worker.said + text }));
      expect(await worker).toMatchObject({ exitCode: 0 });
    }
    expect(await submitter.rows('jobs')).toMatchObject([{ outcome: 'pass' }]);
    expect(model.requests.map(({ turn }) => turn)).toEqual([0, 1, 2, 3, 4]);
    expect(new Set(triesIn(await submitter.trace('jobs', 'one')).map((event) => event.worker)).size).toBe(5);
  }, 600_000);

  /**
   * Calls the handler in a new process, as Lambda would. So that a loaded machine gets as much done as a quiet
   * one, the clock starts at the first input: from then on, `ms` are left.
   */
  async function invoke(env, ms) {
    const script = `const { handler } = await import(${JSON.stringify(resolve('dist/workers/lambda.js'))});
      let deadline;
      process.stdin.once('data', () => { deadline = Date.now() + ${ms}; console.log('counting'); }).unref();
      const getRemainingTimeInMillis = () => (deadline ? deadline - Date.now() : ${ms});
      await handler({}, { getRemainingTimeInMillis });
      console.log(getRemainingTimeInMillis());`;
    const { dir } = await using(project());
    const ended = execa('node', ['--input-type=module', '-e', script], {
      env: { ...env, TMPDIR: dir },
      reject: false,
    });
    onTestFinished(() => void ended.kill('SIGKILL'));
    const startClock = () => {
      ended.stdin.write('now');
      return once(ended.stdout, 'data');
    };
    return { ended, startClock };
  }

  test('the Lambda handler does the same, as a deployment version and before each deadline', async () => {
    const env = { ...envFor('lambda'), RETRIAL_BUILD_ID: 'one', RETRIAL_GRACE: '2m' };
    const [graceAndClosingMs, workMs] = [125_000, 1000];
    let invocation;
    const model = await using(
      scriptedModel(async ({ turn }) => {
        const evidence = [{ source: 'logs', quote: 'card declined' }];
        if (turn === 2)
          return { text: JSON.stringify({ verdict: 'user_error', summary: 'Declined.', evidence }) };
        await invocation.startClock();
        await sleep(workMs + 500);
        return { toolCalls: [{ name: 'search_logs', input: { query: 'declined' } }] };
      }),
    );
    const files = {
      'cases/card.yaml': { id: 'card', report: 'I cannot pay.', expected_verdict: 'user_error' },
      'logs/app.log': 'card declined\n',
      'suite.yaml': suiteFor(model, {
        attempts: 1,
        extraAttempts: 0,
        sources: { logs: { type: 'files', path: './logs' } },
      }),
    };
    const submitter = await using(project(files, env));
    expect(await submitter.cli('run', 'suite.yaml', '--id', 'lambda', '--detach')).toMatchObject({
      exitCode: 0,
    });

    const temporal = await requireProgram('temporal', process.env);
    const setCurrent =
      'worker deployment set-current-version --deployment-name retrial --build-id one --yes'.split(' ');
    const workflow = cluster.client.workflow.getHandle('run/lambda');
    const describeRun = () => workflow.describe();
    const finished = workflow.result().then(() => invocation.ended.stdin.write('now'));
    let current;
    while ((await describeRun()).status.name === 'RUNNING') {
      invocation = await invoke(env, graceAndClosingMs + workMs);
      current ??= waitUntil(
        'the version to be known',
        async () => !(await execa(temporal, setCurrent, { env, reject: false })).failed,
        { everyMs: 1000 },
      );
      const { exitCode, stdout, stderr } = await invocation.ended;
      expect(exitCode, stderr).toBe(0);
      expect(Number(stdout.split('\n').at(-1))).toBeGreaterThan(0);
    }
    await Promise.all([current, finished]);
    const [row] = await submitter.rows('lambda');
    expect(row.outcome, row.reason).toBe('pass');
    expect(model.requests.map(({ turn }) => turn)).toEqual([0, 1, 2]);
    expect(triesIn(await submitter.trace('lambda', 'card')).length).toBeGreaterThanOrEqual(3);
    expect((await describeRun()).raw.workflowExecutionInfo.versioningInfo.deploymentVersion.buildId).toBe(
      'one',
    );
  }, 600_000);

  test.each([
    [{ RETRIAL_BUILD_ID: '' }, 900_000, 'needs RETRIAL_BUILD_ID'],
    [{ RETRIAL_BUILD_ID: 'one' }, 3000, "Raise the function's timeout"],
  ])('the handler refuses %o with %i ms', async (env, ms, said) => {
    const { ended } = await invoke({ ...envFor('refused'), ...env }, ms);
    expect((await ended).stderr).toContain(said);
  });
});
