import { chmodSync, mkdirSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { execa } from 'execa';
import { buildImage, privatePodman } from '../adapters/sandbox/podman.js';
import { fatalCases, withFatalStep } from '../forks/planted.js';
import { mending, repository, tap } from '../kinds/patch/import-git/repository.js';
import { base, task } from '../kinds/task/harbor/task.js';
import { never, shell, until } from '../pipeline/scene.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { startCluster } from '../support/temporal.js';
import { historiesOf } from './recording.js';

/** What the commands said of the store. A later version must say as much. */
const questions = [
  ['status', 'stopped-early'],
  ['status', 'cancelled'],
  ['explain', 'fatal', '--attempts', '1'],
  ['compare', 'graded:idle', 'graded:sorter', '--score', 'lines'],
];

let [wrongTurns, answered] = [0, 0];
const scripts = {
  half: ({ messages }) => ({ text: Number(messages[0].text) % 2 ? 'no' : 'yes' }),
  wrong: () => ({ text: 'no' }),
  tiring: () => (answered++ < 10 ? { text: 'yes' } : never),
  sorter: ({ turn }) => (turn ? { text: 'Sorted.' } : shell('sort -o names.txt names.txt')),
  erring: withFatalStep(5, () => wrongTurns++ === 0),
};

const grader = `#!/bin/sh
sort -c names.txt && pass=true || pass=false
echo "{\\"pass\\": $pass, \\"scores\\": {\\"lines\\": $(wc -l < names.txt)}}"
`;

function filesFor(model) {
  const price = { input: 10_000, output: 0 };
  const suite = (cases, names, more) => ({
    cases,
    attempts: 1,
    models: Object.fromEntries(names.map((name) => [name, { ...model.spec(), model: name, price }])),
    variants: names.map((id) => ({ id, model: id })),
    ...more,
  });
  const sheet = { template: { prompt: '{{id}}', expect: { equals: '{{answer}}' } } };
  const controls = ['reference', 'noop'].map((id) => ({ id, agent: id }));
  return {
    'q.csv': ['id,answer', ...Array.from({ length: 100 }, (_, at) => `${at},yes`)].join('\n'),
    'start/names.txt': 'b\na\n',
    'grade.sh': grader,
    'sort.yaml': {
      id: 'sort',
      prompt: 'Sort names.txt',
      files: './start',
      expect: { command: ['./grade.sh'] },
    },
    'turns.yaml': fatalCases([3]),
    ...task('touch'),
    'bulk.yaml': suite('q.csv', ['half'], sheet),
    'stopped-early.yaml': suite('q.csv', ['wrong'], { ...sheet, attempts: 3 }),
    'cancelled.yaml': suite('q.csv', ['tiring'], sheet),
    'graded.yaml': suite('sort.yaml', ['sorter'], {
      variants: [
        { id: 'sorter', model: 'sorter' },
        { id: 'idle', agent: 'noop' },
      ],
    }),
    'fatal.yaml': suite('turns.yaml', ['erring'], { attempts: 2 }),
    'harbor.yaml': suite('cases', [], {
      variants: controls,
      sandbox: { engine: 'podman', relayImage: base },
    }),
  };
}

async function podmanIn(dir) {
  const [home, root] = [join(dir, 'podman'), join(dir, 'image')];
  for (const folder of [home, join(root, 'tmp')]) mkdirSync(folder, { recursive: true });
  chmodSync(join(root, 'tmp'), 0o1777);
  const engine = await privatePodman(home, { ownNetwork: true });
  await buildImage(engine.podman, base, root);
  await engine.podman('tag', base, 'docker.io/library/busybox:1.36-musl');
  return engine;
}

/** Keeps the same files as recording.ts does, and `answers.json.gz`. */
export async function record(folder) {
  const model = await scriptedModel((request) => scripts[request.model](request));
  const cluster = await startCluster({ 'limit.historyCount.suggestContinueAsNew': 60 });
  const p = await project(filesFor(model), cluster.env);
  const machine = await project();
  const engine = await podmanIn(machine.dir);
  try {
    for (const id of ['bulk', 'graded', 'fatal']) await p.json('run', `${id}.yaml`, '--id', id);
    await p.json('label', 'bulk', '1', 'half', '1', 'bad_check');
    await p.json('run', 'stopped-early.yaml', '--id', 'stopped-early', '--until-decided', 'bulk:half');
    await p.json(
      'fork',
      'graded',
      'sort',
      'sorter',
      '--id',
      'fork',
      '--at',
      1,
      '--say',
      'Check',
      '--attempts',
      1,
    );

    const app = repository(join(p.dir, 'app'));
    app.commit('Start', { 'total.sh': 'echo wrong\n', 'tests/first.sh': tap({ starts: 'true' }) });
    app.commit('Give the right total of an order', mending('total'));
    await p.json('import', 'git', 'app', '--out', 'out', '--test', 'sh {files}', '--setup', 'touch built');
    await p.json('run', 'out/suite.yaml', '--id', 'imported', '--attempts', 1);

    const cancelled = p.cli('run', 'cancelled.yaml', '--id', 'cancelled');
    await until('calls in flight', () => answered > 12);
    await p.json('steer', 'cancelled', '--max-usd', 500);
    await p.json('cancel', 'cancelled');
    await cancelled;

    const inContainers = await p.cli('run', 'harbor.yaml', '--id', 'harbor', { env: engine.env });
    if (inContainers.failed) throw new Error(inContainers.stderr);

    const answers = [];
    for (const args of questions) answers.push({ args, answer: await p.json(...args) });
    const runIds = (await p.json('list')).map(({ runId }) => runId);
    const rows = Object.fromEntries(await Promise.all(runIds.map(async (id) => [id, await p.rows(id)])));
    await mkdir(folder, { recursive: true });
    for (const [name, value] of Object.entries({
      rows,
      answers,
      histories: await historiesOf(cluster.client),
    }))
      await writeFile(join(folder, `${name}.json.gz`), gzipSync(JSON.stringify(value)));
    await execa('tar', ['-czf', join(folder, 'store.tar.gz'), '-C', join(p.dir, '.retrial/store'), '.']);
  } finally {
    await engine.leave();
    await Promise.all([p.close(), machine.close(), cluster.close(), model.close()]);
  }
}
