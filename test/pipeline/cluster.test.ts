import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { lacksPrograms } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { startSeaweed } from '../support/seaweed.js';
import { startCluster } from '../support/temporal.js';
import { using } from '../support/using.js';
import { cannotRun, caseOf, fixes, never, numbered, tinyCases, until } from './scene.js';

describe.skipIf(cannotRun || lacksPrograms('weed'))(
  'workers with separate disks, on a cluster and S3',
  () => {
    let cluster;
    let s3;
    let queues = 0;

    beforeAll(async () => {
      // So low that a small run must continue as new, with attempts in flight.
      [cluster, s3] = await Promise.all([
        startCluster({ 'limit.historyCount.suggestContinueAsNew': 60 }),
        startSeaweed(),
      ]);
    });
    afterAll(() => Promise.all([cluster?.close(), s3?.close()]));

    /** A submitter with these files, and workers that have none. */
    async function team(files, slots = 32, heartbeat = '10s') {
      const env = {
        ...cluster.env,
        ...s3.env,
        RETRIAL_TASK_QUEUE: `q${++queues}`,
        RETRIAL_HEARTBEAT_TIMEOUT: heartbeat,
      };
      const addWorker = async () => ({
        process: (await using(project({}, env))).cli('worker', '--slots', slots),
      });
      return { p: await using(project(files, env)), addWorker };
    }
    const ended = (runId) => cluster.client.workflow.getHandle(`run/${runId}`).result();
    const triesOf = async (p, ...ref) => (await p.trace(...ref)).filter(({ type }) => type === 'try_started');

    it("share a run, and keep exactly to its limits and its model's across a continue-as-new", async () => {
      const busy = { scarce: new Set(), plenty: new Set() };
      const peak = { scarce: 0, all: 0 };
      const model = await using(
        scriptedModel(async (request) => {
          busy[request.model].add(request);
          peak.scarce = Math.max(peak.scarce, busy.scarce.size);
          peak.all = Math.max(peak.all, busy.scarce.size + busy.plenty.size);
          await until('the window to fill', () => peak.all >= 5 && peak.scarce >= 2);
          await sleep(200);
          busy[request.model].delete(request);
          return { text: 'No.' };
        }),
      );
      const suite = {
        cases: './cases',
        attempts: 4,
        concurrency: 5,
        models: {
          scarce: { ...model.spec(), model: 'scarce', concurrency: 2 },
          plenty: { ...model.spec(), model: 'plenty' },
        },
        variants: ['scarce', 'plenty'].map((id) => ({ id, model: id })),
      };
      const { p, addWorker } = await team({ ...tinyCases(...numbered(3)), 'suite.yaml': suite }, 4, '40s');
      await p.cli('run', 'suite.yaml', '--id', 'shared', '--detach');
      await rm(join(p.dir, 'repo'), { recursive: true });
      expect(await p.json('status', 'shared')).toMatchObject({ state: 'waiting' });
      await Promise.all([addWorker(), addWorker()]);

      expect(await ended('shared')).toMatchObject({ state: 'finished' });
      // The last history, too, gives a busy worker as long to replay it as a silent one is waited for.
      const { raw } = await cluster.client.workflow.getHandle('run/shared').describe();
      expect(Number(raw.executionConfig.defaultWorkflowTaskTimeout.seconds)).toBe(40);
      expect(peak).toEqual({ scarce: 2, all: 5 });
      expect(model.requests).toHaveLength(24);
      const rows = await p.rows('shared');
      expect(rows.map(({ outcome }) => outcome)).toEqual(Array(24).fill('fail'));
      const tries = await Promise.all(
        rows.map((row) => triesOf(p, 'shared', row.case, row.variant, row.attempt)),
      );
      expect(new Set(tries.flat().map(({ worker }) => worker)).size).toBe(2);
      const continued = 'WorkflowId = "run/shared" AND ExecutionStatus = "ContinuedAsNew"';
      expect((await cluster.client.workflow.count(continued)).count).toBeGreaterThan(0);
    });

    it('lose nothing to kill -9: another goes on from the journal, while a foreground command only watches', async () => {
      let killed = false;
      const model = await using(
        scriptedModel((request) => (request.turn === 1 && !killed ? never : fixes(request))),
      );
      const suite = {
        cases: './cases',
        models: { main: model.spec() },
        variants: [{ id: 'v', model: 'main' }],
      };
      const { p, addWorker } = await team({ ...tinyCases('a'), 'suite.yaml': suite });
      const first = await addWorker();
      await new Promise((ready) => first.process.stderr.once('data', ready));
      await until('its poll', async () => {
        const asked = { namespace: 'evals', taskQueue: { name: p.env.RETRIAL_TASK_QUEUE }, taskQueueType: 1 };
        return (await cluster.client.workflowService.describeTaskQueue(asked)).pollers.length > 0;
      });
      const report = p.json('run', 'suite.yaml', '--id', 'killed');
      await until('the second call', () => model.requests.length === 2);
      first.process.kill('SIGKILL');
      killed = true;
      const second = await addWorker();

      expect((await report).variants[0]).toMatchObject({ errors: 0, passRate: { value: 1 } });
      expect(model.requests.map(({ turn }) => turn)).toEqual([0, 1, 1]);
      const pids = (await triesOf(p, 'killed', 'a')).map(({ worker }) => Number.parseInt(worker, 10));
      expect(pids).toEqual([first.process.pid, second.process.pid]);
    });

    it('cancel attempts that were started before a continue-as-new', async () => {
      const model = await using(
        scriptedModel((request) => (caseOf(request) === 'a' ? never : { text: 'No.' })),
      );
      const suite = {
        cases: './cases',
        concurrency: 3,
        models: { main: model.spec() },
        variants: [{ id: 'v', model: 'main' }],
      };
      const { p, addWorker } = await team({ ...tinyCases('a', ...numbered(12)), 'suite.yaml': suite });
      await Promise.all([p.cli('run', 'suite.yaml', '--id', 'long', '--detach'), addWorker()]);
      const continued = 'WorkflowId = "run/long" AND ExecutionStatus = "ContinuedAsNew"';
      await until(
        'a continue-as-new',
        async () => (await cluster.client.workflow.count(continued)).count > 0,
      );

      expect((await p.json('cancel', 'long')).state).toBe('cancelled');
      expect((await cluster.client.workflow.getHandle('run/long/a/v/1').describe()).status.name).toBe(
        'CANCELLED',
      );
    });
  },
);
