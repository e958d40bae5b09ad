import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { loadSuite } from '../../../adapters/suite-files/load-suite.js';
import { taskPrompt } from '../../../kinds/ops/run/prompt.js';
import { project } from '../../support/project.js';
import { bash, task } from './support/tasks.js';

async function load(files, fields = {}, options = {}) {
  const p = await project(files);
  onTestFinished(p.close);
  const services = await openServices(p.env);
  const value = { cases: './tasks', variants: [{ id: 'floor', agent: 'noop' }], ...fields };
  const { suite, cases, caveats } = await loadSuite({ value, folder: p.dir }, services, options);
  const tasks = await Promise.all(cases.map((entry) => services.runs.case(entry)));
  return { tasks: tasks.filter((each) => each.kind === 'ops'), caveats, services, suite };
}

const fine = { verifier: 'true' };

describe('task folders', () => {
  it('load from nested groups, named by their paths, with no manifest taken for a case', async () => {
    const { tasks, caveats } = await load({
      ...task('scale', { ...fine, difficulty: 'easy' }),
      ...task('group/scale', fine),
      ...task('off', { disabled: true, verifier: undefined }),
      'tasks/group/scale/suite.yaml': { kind: 'Suite', tests: [] },
      'tasks/scale/artifacts/pod.yaml': '{{ not: [yaml',
    });
    expect(tasks.map(({ id, labels }) => [id, labels])).toEqual([
      ['group/scale', { group: 'group' }],
      ['scale', { difficulty: 'easy' }],
    ]);
    expect(caveats).toEqual(['Left out as disabled: off.']);
  });

  it.each(['./tasks/scale', './tasks/scale/task.yaml', './tasks/*', './tasks/**/task.yaml'])(
    'have the same name when found by %s',
    async (cases) => {
      expect((await load(task('scale', fine), { cases })).tasks.map(({ id }) => id)).toEqual(['scale']);
    },
  );

  it('keep their names below a folder that looks like a pattern', async () => {
    const files = { 'tasks (2)/a/task.yaml': { script: [{ prompt: 'Go' }], expect: [{ contains: 'x' }] } };
    expect((await load(files, { cases: './tasks (2)' })).tasks.map(({ id }) => id)).toEqual(['a']);
  });

  it('are read as Go reads them, and a slip in an ignored key is pointed out', async () => {
    const yaml =
      'script:\n- Prompt: Go\nsetup:\ncleanup: ""\ndisabled: no\nowner: me\ntimout: 1m\nexpect:\n- notcontains: "404"\n';
    const { tasks, caveats } = await load({ 'tasks/a/task.yaml': yaml });
    expect(tasks[0]).toMatchObject({
      steps: [{ prompt: 'Go' }],
      scripts: {},
      expect: [{ pattern: '404', wanted: false }],
    });
    expect(caveats).toEqual(['Task a: timout is ignored. Did you mean "timeout"?']);
  });

  it('may be unfinished where they are not selected', async () => {
    const { tasks } = await load(
      { ...task('a', fine), ...task('b', { timeout: 'soon' }) },
      {},
      { select: '^a' },
    );
    expect(tasks).toHaveLength(1);
  });

  it('are frozen with the neighbours that their scripts source, and with scripts made fit to run', async () => {
    const { tasks, services } = await load({
      ...task('a', fine),
      ...task('b', fine),
      'tasks/a/verifier.sh': Buffer.from('\uFEFF#!/bin/sh\r\n. ../lib/common.sh\r\n'),
      'tasks/a/data.txt': 'kept\r\n',
      'tasks/lib/common.sh': 'true\r\n',
    });
    const root = await services.blobs.folder(tasks[0].files.folder);
    expect(await readFile(join(root, 'a/verifier.sh'), 'utf8')).toBe('#!/bin/sh\n. ../lib/common.sh\n');
    expect((await stat(join(root, 'a/verifier.sh'))).mode & 0o100).toBeTruthy();
    expect(await readFile(join(root, 'lib/common.sh'), 'utf8')).toBe('true\n');
    expect(await readFile(join(root, 'a/data.txt'), 'utf8')).toBe('kept\r\n');
    await expect(stat(join(root, 'b'))).rejects.toThrow();
  });

  it('need what the scripts that they source need, however deep', async () => {
    const { tasks } = await load({
      ...task('a', { verifier: '. ../lib/common.sh' }),
      ...task('b', { verifier: '. ../lib/plain.sh' }),
      'tasks/lib/plain.sh': 'true',
      'tasks/lib/common.sh': '. "$here/../deep/pods.sh"',
      'tasks/deep/pods.sh': 'k get pods -o json | jq . | grep -q Running',
    });
    expect(tasks.map(({ node, usesJq, neighbours }) => [node, usesJq, neighbours])).toEqual([
      [true, true, ['../lib', '../deep']],
      [undefined, false, ['../lib']],
    ]);
  });

  it("keep to the kubeconfig's context as it was at load", async () => {
    const files = { ...task('a', fine), config: 'current-context: staging\n' };
    const { suite } = await load(files, { cluster: { provider: 'kubeconfig', kubeconfig: 'config' } });
    expect(suite.cluster).toMatchObject({ context: 'staging' });
  });

  it('put their skills and CLIs in the prompt', async () => {
    const fields = {
      ...fine,
      prompt: 'Fix it',
      skills: ['debug/SKILL.md'],
      clis: [{ name: 'peek', path: 'peek' }],
    };
    const files = {
      ...task('a', fields),
      'skills/debug/SKILL.md': 'Peek first.\r\n',
      'clis/peek': bash('true'),
    };
    const { tasks } = await load(files, { skillsDir: 'skills', clisDir: 'clis' });
    expect(taskPrompt(tasks[0])).toBe(
      '<skill name="debug">\nPeek first.\n</skill>\n\nAvailable CLI tools:\n- peek\n\nTask:\nFix it',
    );
  });
});

describe('a broken case found late', () => {
  const written = (fields) => ({
    ...task('a', fine),
    'tasks/a/task.yaml': { script: [{ prompt: 'Go' }], verifier: 'verifier.sh', ...fields },
  });

  it.each([
    [{ verifier: 'verifer.sh' }, /verifier: verifer.sh does not exist\s+Did you mean "verifier.sh"/],
    [{ setup: 'setup.sh' }, /setup: setup.sh does not exist/],
    [{ verifier: undefined }, /verifier: a task needs a verifier or an expect/],
    [{ expect: [{ contains: '(?=x)' }] }, /expect\[0\].contains: is not an RE2 pattern/],
    [{ expect: [{ contain: 'x' }] }, /expect\[0\]: needs contains or notContains/],
    [{ timeout: 300 }, /timeout: expected a duration with a unit/],
    [{ script: [{ prompt: 'a', promptFile: 'b' }] }, /script\[0\]: has both prompt and promptFile/],
    [{ script: [{ promptFile: 'gone.md' }] }, /script\[0\].promptFile: gone.md does not exist/],
    [{ skills: ['gone.md'] }, /skills\[0\]: .*gone.md does not exist/],
    [{ clis: [{ name: 'kubectl', path: 'verifier.sh' }] }, /clis\[0\].name: these names cannot be wrapped/],
    [{ isolation: 'namespace' }, /isolation: "namespace" is not allowed/],
  ])('is refused at load, by task and field: %j', async (fields, message) => {
    const error = await load(written(fields)).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).toContain('tasks/a/task.yaml:');
  });

  const variant = (fields) => ({ variants: [{ id: 'v', agent: 'noop', ...fields }] });

  it.each([
    [{ cluster: { provider: 'vcluster' } }, /cluster.hostContext: is missing/],
    [{ cluster: { provider: 'kubeconfig' } }, /cluster.kubeconfig: is missing/],
    [{ cluster: { provider: 'kubeconfig', kubeconfig: 'plain' } }, /plain has no current-context/],
    [variant({ variables: { TOKEN: '$NOT_SET' } }), /variables.TOKEN: the variable NOT_SET is not set/],
    [variant({ agent: { bin: './gone' } }), /gone does not exist/],
    [variant({ agent: { bin: './plain' } }), /lacks its run bit/],
    [variant({ agent: { bin: './windows' } }), /CRLF line endings/],
    [variant({ agent: { bin: './exotic' } }), /needs no-such-shell/],
  ])('or by the setting at fault: %j', async (fields, message) => {
    const agents = { plain: 'true', windows: '#!/bin/sh\r\n', exotic: '#!/usr/bin/env no-such-shell\n' };
    await expect(load({ ...task('a', fine), ...agents }, fields)).rejects.toThrow(message);
  });
});
