// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are references to variables in tasks' files

import { chmodSync, mkdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openServices } from '../../../../adapters/services.js';
import { frozenFolder, thaw } from '../../../../kinds/task/run/harbor/images.js';
import { imagesKey } from '../../../../kinds/task/run/harbor/index.js';
import { folderWith, load, refusal } from '../../../adapters/suite-files/load.js';
import { script, task } from './task.js';

const suite = (more = {}) => ({
  'cases/one.yaml': '',
  'suite.yaml': { cases: './cases', sandbox: 'podman', variants: [{ id: 'floor', agent: 'noop' }], ...more },
});
const elsewhere = { runsHere: false };
const casesOf = async (files, more?, options?) =>
  (await load(await folderWith({ ...suite(more), ...files }), { ...elsewhere, ...options })).tasks;
const refused = async (files, more?) => refusal(await folderWith({ ...suite(more), ...files }), elsewhere);
const compose = (services, more?) =>
  task('one', {}, { 'environment/docker-compose.yaml': { services, ...more } });

describe('finding tasks', () => {
  const fixtures = {
    'config.yaml': 'variants: [',
    'environment/data/case.yaml': { prompt: 'Not a case', expect: { equals: 'x' } },
    'environment/nested/task.toml': 'broken =',
  };

  it.each(['./cases', './cases/one', './cases/one/task.toml', './cases/*', './cases/**'])(
    'reads nothing else in the folder, given %s',
    async (cases) => {
      expect((await casesOf(task('one', {}, fixtures), { cases })).map(({ id }) => id)).toEqual(['one']);
    },
  );

  it('lets --select leave out a task that would be refused', async () => {
    const files = { ...task('one'), ...task('gpu', { environment: { gpus: 1 } }) };
    expect((await casesOf(files, {}, { select: 'one' })).map(({ id }) => id)).toEqual(['one']);
  });
});

describe('reading a task', () => {
  it("takes older key names and Harbor's defaults, and hides the canary", async () => {
    const toml =
      '\uFEFFversion = "1.0"\r\n[metadata]\r\ndifficulty = "hard"\r\n[environment]\r\nmemory = "2G"\r\nallow_internet = false\r\n';
    const instruction = '<!-- harbor-canary GUID 1 -->\r\n# Canary too\r\n\r\nDo it.\r\n# canary\r\n';
    const [found] = await casesOf(task('one', {}, { 'task.toml': toml, 'instruction.md': instruction }));
    expect(found).toMatchObject({ prompt: 'Do it.\n# canary\n', labels: { difficulty: 'hard' } });
    expect(found.harbor.containers).toMatchObject({ memoryMb: 2048, internet: false, buildMs: 600_000 });
    const [bare] = await casesOf(task('one', {}, { 'task.toml': '' }));
    expect([bare.harbor.containers.internet, bare.harbor.steps[0].verifier.timeoutMs]).toEqual([
      true,
      600_000,
    ]);
  });

  it('freezes modes, links and empty folders, and mends a verifier saved on Windows', async () => {
    const folder = await folderWith({
      ...suite(),
      ...task('one', {}, { 'environment/key': 'k', 'tests/test.sh': '#!/bin/sh\r\ntrue\r\n' }),
    });
    const environment = join(folder.dir, 'cases/one/environment');
    chmodSync(join(environment, 'key'), 0o600);
    mkdirSync(join(environment, 'empty'));
    symlinkSync('/etc/nowhere', join(environment, 'link'));
    const loaded = await load(folder, elsewhere);
    const [{ harbor }] = loaded.tasks;
    const context = { services: await openServices(folder.env) };
    const thawed = await thaw(await frozenFolder(harbor, 'environment', context), join(folder.dir, 'thawed'));
    expect(statSync(join(thawed, 'key')).mode & 0o777).toBe(0o600);
    expect(statSync(join(thawed, 'empty')).isDirectory()).toBe(true);
    expect(readlinkSync(join(thawed, 'link'))).toBe('/etc/nowhere');
    expect(String((await frozenFolder(harbor, 'tests', context))[0].content)).toBe(script('true'));
  });

  it('needs another image only for another environment', async () => {
    const files = {
      ...task('a'),
      ...task('b', {}, { 'tests/test.sh': script('true') }),
      ...task('c', {}, { 'environment/more': '' }),
    };
    const [a, b, c] = (await casesOf(files)).map(({ harbor }) => imagesKey(harbor));
    expect([b === a, c === a]).toEqual([true, false]);
  });

  it("stores the name of a passed variable, and never a worker's value", async () => {
    const files = task('one', { verifier: { env: { A: '${HOME}', B: '${PATH:-none}' } } });
    const [{ harbor }] = await casesOf(files, { harbor: { passEnv: ['HOME'] } });
    expect(harbor.steps[0].verifier.env).toEqual({ A: [{ variable: 'HOME' }], B: ['none'] });
  });
});

describe('refusing by name', () => {
  it.each([
    [task('one', { environment: { gpus: 1 } }), /task.toml:\d+.*environment.gpus: GPUs are not supported/],
    [task('one', { environment: { tpu: { type: 'v4' } } }), 'TPUs are not supported'],
    [task('one', { environment: { os: 'windows' } }), 'a system other than Linux is not supported'],
    [task('one', { agent: { timeout_secs: 5 } }), /timeout_secs.*timeout_sec/s],
    [task('one', { verifier: { network_mode: 'public' } }), 'a public network for only a part of a task'],
    [task('one', { agent: { network_mode: 'allowlist', allowed_hosts: ['0x7f.1'] } }), 'an address, a range'],
    [task('one', { artifacts: [{ source: '/a', service: 'db' }] }), 'a service other than main'],
    [
      task('one', { solution: { env: { A: '${TOKEN}' } } }),
      /asks for the worker's variable TOKEN.*passEnv: \[TOKEN\]/s,
    ],
    [task('one', { steps: [{ name: 'a' }] }), 'the task has no steps/a/instruction.md'],
    [
      task(
        'one',
        {},
        { 'task.toml': '[[steps]]\nname = "a"\n[[steps]]\nname = "b"\n[steps.agent]\nuser = true' },
      ),
      /task.toml:6.*steps\[1\].agent.user/,
    ],
    [task('one', {}, { 'task.toml': '\n[agent' }), 'task.toml:2'],
    [task('one', {}, { 'tests/test.sh': undefined }), 'the task has no tests/test.sh'],
    [task('one', {}, { 'environment/Dockerfile': undefined }), 'the task has no environment/Dockerfile'],
    [task('one', {}, { 'tests/.harborignore': '*' }), '.harborignore is not supported'],
    [task('one', {}, { 'trajectory.json': '{}' }), 'starting from a trajectory is not supported'],
    [compose({ main: { privileged: true } }), /docker-compose.yaml:3.*Compose's privileged is not supported/],
    [compose({}, { networks: {} }), "Compose's networks is not supported"],
    [compose({ db: { build: '../tests' } }), 'a build from outside environment/'],
    [compose({ db: { image: 'db', environment: ['TOKEN'] } }), "the worker's variable TOKEN"],
    [
      compose({ a: { image: 'a', expose: [80] }, b: { image: 'b', ports: ['81:80'] } }),
      'two services on one port (80)',
    ],
    [compose({ main: { depends_on: ['a'] }, a: { image: 'a', depends_on: ['main'] } }), 'depends on itself'],
  ])('%#', async (files, message) => {
    expect(await refused(files)).toMatch(message);
  });

  it('a sandbox that runs no images', async () => {
    expect(await refused(task('one'), { sandbox: undefined })).toMatch(
      "bubblewrap cannot build and run the images of Harbor's tasks",
    );
  });

  it("a link from the tests to the worker's files, and a mount that shows them", async () => {
    const variants = [{ id: 'mine', agent: { command: ['true'], mounts: ['./cases/one/tests'] } }];
    const folder = await folderWith({ ...suite({ variants }), ...task('one') });
    symlinkSync(join(folder.dir, 'suite.yaml'), join(folder.dir, 'cases/one/tests/out'));
    const message = await refusal(folder, elsewhere);
    expect(message).toMatch("tests/out is a link that leads out of the task's folder");
    expect(message).toMatch("which holds a task's answers");
  });
});
