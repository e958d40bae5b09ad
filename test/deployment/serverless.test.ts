import { once } from 'node:events';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { requireProgram } from '../../adapters/programs/programs.js';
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

  /** Calls the handler in a new process, as Lambda would. The deadline counts from when it is loaded. */
  async function invoke(env, ms) {
    const script = `const { handler } = await import(${JSON.stringify(resolve('dist/workers/lambda.js'))});
      const deadline = Date.now() + ${ms};
      console.log(deadline);
      await handler({}, { getRemainingTimeInMillis: () => deadline - Date.now() });
      console.log(deadline - Date.now());`;
    const { dir } = await using(project());
    const child = execa('node', ['--input-type=module', '-e', script], {
      env: { ...env, TMPDIR: dir },
      lines: true,
      reject: false,
    });
    return { deadline: Number(await once(child.stdout, 'data')), ended: child };
  }

  test('the Lambda handler does the same, as a deployment version and before each deadline', async () => {
    const env = { ...envFor('lambda'), RETRIAL_BUILD_ID: 'one', RETRIAL_GRACE: '60s' };
    const graceAndClosingMs = 65_000;
    let invocation;
    const model = await using(
      scriptedModel(async ({ turn }) => {
        if (turn === 2)
          return {
            text: JSON.stringify({
              verdict: 'user_error',
              summary: 'Declined.',
              evidence: [{ source: 'logs', quote: 'card declined' }],
            }),
          };
        await sleep(invocation.deadline - graceAndClosingMs + 1000 - Date.now());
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
    let current;
    let workMs = 3000;
    const describeRun = () => cluster.client.workflow.getHandle('run/lambda').describe();
    while ((await describeRun()).status.name === 'RUNNING') {
      const calls = model.requests.length;
      invocation = await invoke(env, graceAndClosingMs + workMs);
      current ??= until(
        'the version to be known',
        async () => !(await execa(temporal, setCurrent, { env, reject: false })).failed,
      );
      const { exitCode, stdout, stderr } = await invocation.ended;
      expect(exitCode, stderr.join('\n')).toBe(0);
      expect(Number(stdout[1])).toBeGreaterThan(0);
      // A loaded machine may need longer to get anything done.
      if (model.requests.length === calls) workMs *= 1.5;
    }
    await current;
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
    expect((await ended).stderr.join('\n')).toContain(said);
  });
});
