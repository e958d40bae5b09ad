import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { awaitAttempts } from '../../activities/plan/await-attempts.js';
import { plan, readPlan } from '../../activities/plan/plan.js';
import { openServices } from '../../adapters/services.js';
import { openTemporal } from '../../adapters/temporal/connection.js';
import { ensureSearchAttributes } from '../../adapters/temporal/search-attributes.js';
import { newRecord } from '../../clients/sdk/create-run.js';
import { project } from '../support/project.js';
import { using } from '../support/using.js';

Runtime.install({ logger: new DefaultLogger('ERROR') });

/** Starts the real run workflow on a real server. Only planning and watching are real: every other activity is a stub. */
export async function startStubRun(cluster, frozen, stubs = {}) {
  const p = await using(project({}, cluster.env));
  const services = await openServices(p.env);
  const run = newRecord(await frozen(services, p));
  await services.runs.create(run);
  await ensureSearchAttributes(await using(openTemporal(services)));
  const over = new AbortController();
  const nothing = async () => undefined;
  const connection = await NativeConnection.connect({ address: cluster.env.TEMPORAL_ADDRESS });
  const worker = await Worker.create({
    connection,
    namespace: cluster.env.TEMPORAL_NAMESPACE,
    taskQueue: run.id,
    workflowBundle: { codePath: 'dist/workflow-bundle.js' },
    shutdownGraceTime: 0,
    activities: {
      ...Object.fromEntries(
        ['checkout', 'index', 'runAttempt', 'captureTrace', 'aggregate'].map((name) => [name, nothing]),
      ),
      plan: (...args) => plan({ services }, ...args),
      readPlan: (...args) => readPlan({ services }, ...args),
      awaitAttempts: (ids) => awaitAttempts({ signal: over.signal, draining: over.signal }, ids),
      grade: async () => ({ outcome: 'pass', usd: 0 }),
      ...stubs,
    },
  });
  const working = worker.run();
  await using({
    async close() {
      over.abort();
      worker.shutdown();
      await working;
      await connection.close();
    },
  });
  const routing = { main: run.id, machine: run.id, heartbeatMs: 600_000 };
  const args = [{ runId: run.id, routing }];
  return cluster.client.workflow.start('run', { workflowId: `run/${run.id}`, taskQueue: run.id, args });
}
