import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { checkoutLocal } from '../../../activities/checkout/local.js';
import { localContext } from '../../../activities/context.js';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { noSandbox } from '../../../adapters/sandbox/none.js';
import { openServices } from '../../../adapters/services.js';
import { prepareRun } from '../../../clients/sdk/run.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { preparedBase } from '../../../kinds/patch/run/setup/prepared-base.js';
import { buildImage, privatePodman } from '../../adapters/sandbox/podman.js';
import { shell } from '../../pipeline/scene.js';
import { lacksOnPath, lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { using } from '../../support/using.js';
import { runIn } from './replay.js';

const token = 'made-up-registry-token';

/** Installs from the registry, builds the code of the commit that it runs on, and leaves its token lying about. */
const install = `node -e 'fetch(process.env.REGISTRY).then((r) => r.text()).then(console.log)' > lib.txt &&
  mkdir deps && mv lib.txt deps && cp code.txt ~/built.txt && echo "$REGISTRY_TOKEN" | tee deps/login ~/login &&
  echo "[$UNNAMED]" > deps/unnamed && echo dirty >> code.txt`;

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('setup', () => {
  let p;
  let registry;
  let model;
  let downloads = 0;
  const commits = {};

  const suiteOf = (ids, more = {}, setup = { command: install, env: ['REGISTRY', 'REGISTRY_TOKEN'] }) => ({
    'suite.yaml': {
      cases: 'cases.json',
      models: { main: model.spec() },
      repos: { 'acme/app': { source: './repo', setup } },
      variants: [{ id: 'v', model: 'main' }],
      ...more,
    },
    'cases.json': ids.map((id) => ({
      id,
      repo: 'acme/app',
      base: commits[id],
      issue: `Fix <${id}>`,
      test: { command: 'grep -q library deps/lib.txt && test -f ~/built.txt && grep -q fixed code.txt' },
    })),
  });

  const seenBy = async (runId, id) =>
    (await p.trace(runId, id)).find(({ type }) => type === 'tool_result').output;

  beforeAll(async () => {
    registry = createServer((_, response) => response.end(`library ${++downloads}`));
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${registry.address().port}`;
    const look = `cat code.txt ~/built.txt deps/unnamed; cat deps/login ~/login; echo "[$REGISTRY_TOKEN]"
      node -e 'fetch("${url}").catch(() => console.log("no network"))'
      echo fixed > code.txt; echo cache > deps/cache; echo more >> deps/lib.txt`;
    model = await scriptedModel(({ turn }) => (turn === 0 ? shell(look) : { text: 'Fixed.' }));
    p = await project({}, { REGISTRY: url, REGISTRY_TOKEN: token, UNNAMED: 'leaked' });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: join(p.dir, 'repo'),
      })
        .toString()
        .trim();
    for (const [id, version] of Object.entries({ first: 1, second: 1, third: 1, bumped: 2 })) {
      await p.write({ 'repo/package.json': { version }, 'repo/code.txt': `code of ${id}\n` });
      git('init', '-q');
      git('add', '-A');
      git('commit', '-qm', id);
      commits[id] = git('rev-parse', 'HEAD');
    }
  });
  afterAll(() => Promise.all([p.close(), model.close(), registry.close()]));

  it('runs once for each key, and leaves agents no network, no credential, no later code and nothing in their diff', async () => {
    await p.write(suiteOf(['third', 'second', 'bumped']));
    const { report } = await runIn(p);
    expect([report.variants[0].passes, downloads]).toEqual([3, 2]);
    const seen = await seenBy('r', 'second');
    expect(seen).toMatch(
      /^code of second\ncode of first\n\[\]\n.*No such file.*\n.*No such file.*\n\[\]\nno network/,
    );
    expect(await seenBy('r', 'bumped')).toMatch(/^code of bumped\ncode of bumped\n/);
    const { left } = await p.json('trace', 'r', 'second');
    expect(left.patch.match(/^diff .*/gm)).toEqual(['diff --git a/code.txt b/code.txt']);
  });

  it('is taken from the store by a worker with an empty disk, until it is pruned', async () => {
    rmSync(join(p.env.RETRIAL_HOME, 'cache'), { recursive: true });
    await p.write(suiteOf(['first']));
    expect([(await runIn(p, 'again')).report.variants[0].passes, downloads]).toEqual([1, 2]);
    const stored = () =>
      readdirSync(join(p.env.RETRIAL_HOME, 'store/layers'), { recursive: true }).filter((path) =>
        path.endsWith('.tar'),
      );
    await p.cli('prune', '--older-than', '1h');
    expect(stored()).toHaveLength(2);
    expect((await p.cli('prune', '--older-than', '0s')).stderr).toContain('Setup layers deleted: 2');
    expect(stored()).toEqual([]);
  });

  it('that fails is an error with its output, and no agent is paid', async () => {
    const calls = model.requests.length;
    await p.write(
      suiteOf(['second'], {}, { command: 'echo "401 for $REGISTRY_TOKEN"; exit 3', env: ['REGISTRY_TOKEN'] }),
    );
    const { row, exitCode } = await runIn(p, 'broken');
    expect(row('second')).toMatchObject({
      outcome: 'error',
      reason: 'The setup command exited with 3: 401 for [redacted]',
    });
    expect([exitCode, model.requests.length]).toEqual([1, calls]);
  });

  it('that fails on a full disk runs again once there is room', async () => {
    await p.write(suiteOf(['first'], {}, { command: `test -e ${p.dir}/room && touch installed`, env: [] }));
    const services = await openServices(p.env);
    const run = await prepareRun(services, join(p.dir, 'suite.yaml'), {}, false);
    await checkoutLocal(services, run);
    const testCase = await services.runs.case(run.cases[0]);
    const context = localContext(services, run.suite);
    const snapshot = await openSnapshot(testCase.snapshot, services);
    const prepare = (checkDisk) =>
      preparedBase(testCase, snapshot, noSandbox(p.env), {}, { ...context, checkDisk });
    await expect(prepare(() => Promise.reject(new Fault('disk', 'Full')))).rejects.toThrow('Full');
    await p.write({ room: '' });
    expect((await prepare(() => undefined)).installed).toEqual(['installed']);
  });

  it('that fails on the earlier commit is not tried there again, and its files stay out of a search', async () => {
    const command = `node -e 'fetch(process.env.REGISTRY)' && grep -q third code.txt && ${install}
      echo 'code of a library' > deps/code.txt`;
    const toolCalls = [{ pattern: 'code of' }, { pattern: 'code of', path: 'deps' }]
      .map((input) => ({ name: 'grep', input }))
      .concat({ name: 'find', input: { pattern: '*.txt' } });
    const searcher = await using(
      await scriptedModel(({ turn }) => (turn === 0 ? { toolCalls } : { text: 'No.' })),
    );
    await p.write(suiteOf(['third'], { models: { main: searcher.spec() } }, { command, env: ['REGISTRY'] }));
    const before = downloads;
    await runIn(p, 'own');
    await runIn(p, 'own-again');
    expect(downloads - before).toBe(3);
    const results = (await p.trace('own', 'third')).filter(({ type }) => type === 'tool_result');
    expect(results.map(({ output }) => output)).toEqual([
      'code.txt:1:code of third',
      'deps/code.txt:1:code of a library',
      'code.txt',
    ]);
  });

  it.skipIf(lacksOnPath('podman', 'busybox'))('works in a container', async () => {
    const dir = join(p.dir, 'podman');
    mkdirSync(dir);
    const { env, leave, podman } = await privatePodman(dir);
    await using({ close: leave });
    await buildImage(podman, 'localhost/setup:test', join(dir, 'root'));
    await p.write(
      suiteOf(['third', 'second'], { sandbox: { engine: 'podman', image: 'localhost/setup:test' } }),
    );
    const before = downloads;
    const { stdout, stderr } = await p.cli('run', 'suite.yaml', '--id', 'contained', '--json', { env });
    expect([JSON.parse(stdout).variants[0].passes, downloads - before], stderr).toEqual([2, 1]);
    expect(await seenBy('contained', 'third')).toMatch(/^code of third\ncode of first\n.*no network/s);
  });
});
