import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { execa } from 'execa';
import { task } from '../kinds/ops/support/tasks.js';
import {
  act,
  answer,
  card,
  grep,
  jsonl,
  logs,
  refusal,
  thread,
  worldFiles,
} from '../kinds/triage/support/world.js';
import { fixes, never, shell, tinyCases, until } from '../pipeline/scene.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { startCluster } from '../support/temporal.js';

let triageCalls = 0;
const scripts = {
  fixer: fixes,
  broken: () => ({ status: 400 }),
  silent: () => never,
  operator: ({ turn }) => (turn ? { text: 'Done.' } : shell('kubectl create configmap made')),
  flaky: (request) =>
    act(
      request,
      [grep('order=7')],
      answer(request.turn && triageCalls++ % 2 ? 'code_bug' : 'user_error', refusal),
    ),
  miner: () => ({ text: '{"confirmed": false, "reason": "It trails off"}' }),
};

function filesFor(model) {
  const suite = (cases, names, more) => ({
    cases,
    models: Object.fromEntries(names.map((name) => [name, { ...model.spec(), model: name }])),
    variants: [...names.map((id) => ({ id, model: id })), { id: 'floor', agent: 'noop' }],
    ...more,
  });
  const world = { sources: { logs }, threads: { path: 'threads.jsonl' } };
  return {
    ...tinyCases('a'),
    ...worldFiles,
    ...task('make', { verifier: 'kubectl get configmap made', node: false }),
    'cards.yaml': [card('one'), card('two')],
    'threads.jsonl': jsonl([thread('t', '2025-03-01T12:00:00Z', 'Is it down?', 'No idea.')]),
    'patch.yaml': suite('cases', ['fixer', 'broken']),
    'cancelled.yaml': suite('cases', ['silent']),
    'triage.yaml': suite('cards.yaml', ['flaky'], world),
    'mine.yaml': suite('cards.yaml', ['miner'], { ...world, attempts: 1 }),
    'ops.yaml': suite('tasks', ['operator']),
  };
}

/** Runs a little of everything, and keeps the store, the workflow histories and what the commands said of them. */
export async function record(folder) {
  const model = await scriptedModel((request) => scripts[request.model](request));
  const cluster = await startCluster({ 'limit.historyCount.suggestContinueAsNew': 60 });
  const p = await project(filesFor(model), cluster.env);
  try {
    for (const kind of ['patch', 'triage', 'ops']) await p.json('run', `${kind}.yaml`, '--id', kind);
    await p.json('rerun', 'patch', '--id', 'rerun');
    await p.json('mine', 'mine.yaml', '--model', 'miner', '--out', 'mined.yaml');
    p.cli('worker');
    await p.json('run', 'cancelled.yaml', '--id', 'cancelled', '--detach');
    await until('a call', () => model.requests.some((request) => request.model === 'silent'));
    for (const command of ['pause', 'continue', 'cancel']) await p.json(command, 'cancelled');
    await p.json('campaign', 'create', 'yearly', 'mine.yaml', '--cron', '0 0 1 1 *');
    await p.json('campaign', 'trigger', 'yearly');
    const concluded = 'WorkflowType = "campaign" AND ExecutionStatus = "Completed"';
    await until('the firing', async () => (await cluster.client.workflow.count(concluded)).count > 0);

    const runIds = (await p.json('list')).map(({ runId }) => runId);
    const said = Object.fromEntries(await Promise.all(runIds.map(async (id) => [id, await p.rows(id)])));
    await mkdir(folder);
    await writeFile(join(folder, 'rows.json.gz'), gzipSync(JSON.stringify(said)));
    await writeFile(
      join(folder, 'histories.json.gz'),
      gzipSync(JSON.stringify(await historiesOf(cluster.client))),
    );
    await execa('tar', ['-czf', join(folder, 'store.tar.gz'), '-C', join(p.dir, '.retrial/store'), '.']);
  } finally {
    await Promise.all([p.close(), cluster.close(), model.close()]);
  }
}

/** One history for each distinct sequence of events. */
export async function historiesOf(client) {
  const distinct = new Map();
  for await (const { workflowId, runId, type } of client.workflow.list()) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    const shape = `${type} ${history.events.map(({ eventType }) => eventType)}`;
    // Stack traces name the checkout's folder.
    const text = historyToJSON(history).replaceAll(process.cwd(), '.');
    distinct.set(shape, { workflowId, type, history: JSON.parse(text) });
  }
  return [...distinct.values()];
}
