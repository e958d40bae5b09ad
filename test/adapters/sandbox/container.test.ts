import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openSandboxProvider, sandboxProblem } from '../../../adapters/sandbox/open-sandbox.js';
import { openServices } from '../../../adapters/services.js';
import { tinyCases } from '../../pipeline/scene.js';
import { lacksOnPath, lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { using } from '../../support/using.js';
import { sandboxContract } from './contract.js';
import { buildImage, importImage, privatePodman } from './podman.js';
import { folders, sh } from './scene.js';

const folder = folders();
const image = 'localhost/plain';
const setting = { engine: 'podman', image, relayImage: image } as const;

describe.skipIf(lacksOnPath('podman', 'crun', 'busybox'))('podman', () => {
  const root = folder();
  let engine: Awaited<ReturnType<typeof privatePodman>>;

  async function open(more, options) {
    const services = await openServices({ ...process.env, ...engine.env, RETRIAL_HOME: folder() });
    const sandbox = await (
      await openSandboxProvider({ ...setting, ...more }, services, { trusted: true })
    ).start(options);
    onTestFinished(() => sandbox.stop());
    return sandbox;
  }

  beforeAll(async () => {
    engine = await privatePodman(folder());
    await buildImage(engine.podman, image, root);
  });
  afterAll(() => engine?.leave());

  describe('the contract', () =>
    sandboxContract({ setting, confines: true, prepare: async () => engine.env }));

  it('leaves no container behind', async () => {
    await expect.poll(async () => (await engine.podman('ps', '-aq')).stdout, { timeout: 60_000 }).toBe('');
  });

  it("the future leaks: the workspace replaces an image's copy of the project, and keeps what was built there", async () => {
    const installed = folder({
      'testbed/.git/HEAD': 'history',
      'testbed/.gitignore': '*.so\n',
      'testbed/lib/code.py': 'fixed\n',
      'testbed/lib/later.py': 'later\n',
      'testbed/lib/fast.so': 'built\n',
    });
    cpSync(join(root, 'bin'), join(installed, 'bin'), {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => !path.endsWith('/node'),
    });
    await importImage(engine.podman, 'localhost/project', installed, 'WORKDIR /testbed', 'ENV MODE=a=b');
    const sandbox = await open(
      {},
      { image: 'localhost/project', base: folder({ 'lib/code.py': 'buggy\n' }) },
    );
    const { stdout } = await sh(sandbox, 'pwd; echo $MODE; ls -A; cat lib/*');
    expect(stdout).toBe('/testbed\na=b\nlib\nbuggy\nbuilt\n');
  });

  it('keeps what a command installs, in an image that has nothing but sh', async () => {
    const bare = folder();
    cpSync(join(root, 'bin/busybox'), join(bare, 'bin/sh'));
    await importImage(engine.podman, 'localhost/bare', bare);
    const sandbox = await open({}, { image: 'localhost/bare' });
    const stop = new AbortController();
    const looping = sh(sandbox, 'echo installed > /bin/tool; while :; do :; done', { signal: stop.signal });
    await sh(sandbox, 'until [ -s /bin/tool ]; do :; done');
    stop.abort();
    expect((await looping).killed).toBe(true);
    expect((await sh(sandbox, 'read -r line < /bin/tool; echo $line')).stdout).toBe('installed\n');
  });

  it('mounts a path with commas and quotes in it', async () => {
    const source = join(folder({ 'a,"b":c/file': 'here' }), 'a,"b":c');
    const sandbox = await open({}, { mounts: [{ source, target: '/mounted' }] });
    expect((await sh(sandbox, 'cat /mounted/file')).stdout).toBe('here');
  });

  it.skipIf(lacksPrograms('temporal'))(
    "runs and grades an outside agent in its repository's image, with its gateway",
    async () => {
      const model = await using(scriptedModel(() => ({ text: 'right' })));
      const agent = `#!/bin/node
      const body = JSON.stringify({ model: 'any', messages: [{ role: 'user', content: 'What is right?' }] });
      const headers = { authorization: 'Bearer ' + process.env.OPENAI_API_KEY, 'content-type': 'application/json' };
      fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body })
        .then((reply) => reply.json())
        .then(({ choices }) => require('fs').writeFileSync('answer.txt', choices[0].message.content));`;
      const suite = {
        cases: './cases',
        sandbox: { engine: 'podman', relayImage: image, image: 'localhost/project' },
        repos: { '../repo': { image } },
        models: { main: model.spec() },
        variants: [
          { id: 'mine', model: 'main', agent: { command: ['./agent.cjs'] } },
          { id: 'floor', agent: 'noop' },
        ],
      };
      const user = await using(
        project({ ...tinyCases('one'), 'agent.cjs': agent, 'suite.yaml': suite }, engine.env),
      );
      await user.json('run', 'suite.yaml', '--id', 'contained');
      expect((await user.rows('contained')).map(({ outcome, reason }) => `${outcome}: ${reason}`)).toEqual([
        expect.stringMatching(/^pass/),
        expect.stringMatching(/^fail/),
      ]);
    },
  );

  it('refuses limits that the engine would ignore', async () => {
    await expect(open({ memory: '64m', cpus: 0.5, pids: 64 }, {})).rejects.toThrow(
      'podman does not enforce sandbox.memory or sandbox.cpus or sandbox.pids here',
    );
  });
});

it('says that an engine is missing, and never runs its cases outside their image', async () => {
  const services = await openServices({ PATH: folder(), RETRIAL_HOME: folder() });
  expect(await sandboxProblem('docker', services, { trusted: true })).toMatchObject({
    message: 'docker does not work here: it is not on PATH',
  });
  await expect(openSandboxProvider('docker', services, { trusted: true })).rejects.toThrow('docker info');
});
