import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runTool } from '../../../activities/attempt/call-tool.js';
import { diffWorkspace } from '../../../adapters/git/diff.js';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import { openServices } from '../../../adapters/services.js';
import { toolboxFor } from '../../../kinds/patch/run/tools/toolbox.js';
import { parseDiff, touchedPaths } from '../../../kinds/patch/schema/diff.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';

describe.skipIf(lacksPrograms('bwrap'))('the tools', () => {
  let scene: { p; sandbox; snapshot };
  beforeAll(async () => {
    const p = await project({
      'answer.txt': 'the answer',
      'repo/long.txt': Array.from({ length: 2500 }, (_, at) => `line ${at + 1}\n`).join(''),
      'repo/windows.txt': Buffer.from('caf\xe9\r\none\r\ntwo\r\n', 'latin1'),
      'repo/twice.txt': 'same\nsame\n',
      'repo/version.txt': 'v1.25\n',
      'repo/-rf': 'dashed\n',
      'repo/becomes-link': 'x\n',
      'repo/goes': '-- a/not-a-header\n',
    });
    const services = await openServices(p.env);
    const snapshot = await snapshotOf(join(p.dir, 'repo'), undefined, services);
    const provider = await openSandboxProvider(undefined, services, { trusted: false });
    scene = { p, snapshot, sandbox: await provider.start({ base: snapshot.dir }) };
  });
  afterAll(async () => {
    await scene?.sandbox.stop();
    await scene?.p.close();
  });
  const call = (name, input, variant = {}) =>
    runTool(
      toolboxFor(variant, scene.sandbox, undefined, {}).tools,
      { id: '1', name, input },
      new AbortController().signal,
    );
  const shell = async (command) => (await call('shell', { command })).output;

  test('a long file comes in parts', async () => {
    const first = await call('read_file', { path: '/workspace/long.txt' });
    expect(first.output).toMatch(/2000\tline 2000\n\[2500 lines in all. Go on with offset 2001.\]$/);
    expect(first.seen).toEqual([{ path: 'long.txt', how: 'read', lines: [1, 2000] }]);
    expect((await call('read_file', { path: 'long.txt', offset: 2500 })).output).toBe('2500\tline 2500');
  });

  test("an edit keeps a file's line endings and the bytes that are not UTF-8", async () => {
    await call('edit_file', { path: 'windows.txt', old: 'one\ntwo', new: '$&\n2' });
    expect(Buffer.from(await shell('base64 windows.txt'), 'base64').toString('latin1')).toBe(
      'caf\xe9\r\n$&\r\n2\r\n',
    );
  });

  test.each([
    ['CRLF', 'a\r\nb\r\nc\r\n', 'a\r\nB\r\nc\r\n'],
    ['mixed endings', 'a\nb\r\nc\n', 'a\nB\r\nc\n'],
    ['Latin-1', 'caf\xe9\nb = d\xe9j\xe0\n', 'caf\xe9\nB = d\xe9j\xe0\n'],
    ['a byte order mark and no last line break', '\xef\xbb\xbfa\r\nb\r\nc', '\xef\xbb\xbfa\r\nB\r\nc'],
  ])(
    'bytes change on the way: a file with %s is read, and written back with one change',
    async (_, before, after) => {
      const path = '/tmp/file.txt';
      await shell(`echo ${Buffer.from(before, 'latin1').toString('base64')} | base64 -d > ${path}`);
      const shown = (await call('read_file', { path })).output.replace(/^\d+\t\uFEFF?/gm, '');
      await call('write_file', { path, content: `${shown.replace('b', 'B')}\n` });
      expect(Buffer.from(await shell(`base64 ${path}`), 'base64').toString('latin1')).toBe(after);
    },
  );

  test('one command takes the whole budget: it is ended after commandTimeout, and the next one runs', async () => {
    const hasty = { commandTimeout: '3s' };
    const command = 'mkfifo /tmp/pipe; echo serving; sleep 20';
    expect((await call('shell', { command }, hasty)).output).toBe('serving\n[stopped after 3s]');
    expect((await call('write_file', { path: '/tmp/pipe', content: 'x' }, hasty)).isError).toBe(true);
    expect(await shell('echo next')).toBe('next');
  });

  test('an edit that is ambiguous or finds nothing changes nothing', async () => {
    expect((await call('edit_file', { path: 'twice.txt', old: 'same', new: 'x' })).output).toContain(
      'occurs 2 times',
    );
    expect((await call('edit_file', { path: 'twice.txt', old: 'other', new: 'x' })).isError).toBe(true);
    expect(await shell('cat twice.txt')).toBe('same\nsame');
  });

  test('names and patterns stay text', async () => {
    expect((await call('read_file', { path: '-rf' })).output).toBe('1\tdashed');
    expect((await call('grep', { pattern: '-- a/|$(echo same)' })).output).toBe('goes:1:-- a/not-a-header');
    expect((await call('grep', { pattern: '(' })).isError).toBe(true);
    expect((await call('find', { pattern: '**/tw*.txt' })).output).toBe('twice.txt');
  });

  test.each([String.raw`^v\d\.\d+$`, String.raw`^v[\d.]+$`, String.raw`^[^\d][[:punct:]\d]+$`])(
    'grep takes the digits in %s as a model means them',
    async (pattern) => {
      expect((await call('grep', { pattern, path: 'version.txt' })).output).toBe('version.txt:1:v1.25');
    },
  );

  test("neither a path nor a link leads to the suite's files", async () => {
    const answer = join(scene.p.dir, 'answer.txt');
    await shell(`ln -s ${answer} $HOME/link`);
    for (const path of [answer, `../..${answer}`, '/home/agent/link']) {
      expect(await call('read_file', { path })).toMatchObject({ isError: true });
    }
  });

  test('a patch lost on a technicality: the grader reads any diff that a workspace can leave', async () => {
    const names = ['café "q".py', 'tab\there', 'a b/c d.txt', 'b/c', 'empty', 'cr'];
    for (const path of names)
      await call('write_file', { path, content: { empty: '', cr: 'a\rb\r\r\n\f\u2028c' }[path] ?? 'x' });
    await shell(
      "rm goes; ln -sf long.txt becomes-link; printf '\\0' > 'bin ary'; mv long.txt 'lông x.txt'; chmod +x twice.txt",
    );
    const { patch } = await diffWorkspace(scene.sandbox, scene.snapshot);
    expect(
      touchedPaths(parseDiff(patch.toString()))
        .filter((path) => path !== 'windows.txt')
        .sort(),
    ).toEqual([...names, 'goes', 'becomes-link', 'bin ary', 'long.txt', 'lông x.txt', 'twice.txt'].sort());
  });
});
