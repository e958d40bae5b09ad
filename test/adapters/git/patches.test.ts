import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { applyPatch, checkPatch } from '../../../adapters/git/apply.js';
import { diffWorkspace } from '../../../adapters/git/diff.js';
import type { Snapshot } from '../../../adapters/git/snapshot.js';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { openServices, type Services } from '../../../adapters/services.js';
import type { SandboxSetting } from '../../../domain/suite/sandbox.js';
import { lacksOnPath, lacksPrograms } from '../../support/programs.js';
import { folders, sh } from '../sandbox/scene.js';
import { commitAll, inFolder } from './sources.js';

const folder = folders();
const numbers = Array.from({ length: 30 }, (_, index) => `${index + 1}\n`).join('');
let services: Services;
let snapshot: Snapshot;

beforeAll(async () => {
  services = await openServices({ ...process.env, RETRIAL_HOME: folder() });
  const repo = folder({
    '.gitignore': '*.log\n',
    'tracked.log': 'log\n',
    'numbers.txt': numbers,
    'crlf.txt': 'a\r\nb\r\n',
    'src/a.txt': 'a\n',
    'src/b.txt': 'b\n',
    'test/check.txt': 'check\n',
  });
  inFolder(
    repo,
    `git init -q; ${commitAll}; git update-index --add --cacheinfo 160000,${'1'.repeat(40)},module; git commit -qm module`,
  );
  snapshot = await snapshotOf(repo, undefined, services);
});

async function open(setting: SandboxSetting, script = ''): Promise<Sandbox> {
  const sandbox = await (await openSandboxProvider(setting, services, { trusted: false })).start({
    base: snapshot.dir,
  });
  onTestFinished(() => sandbox.stop());
  expect(await sh(sandbox, `set -e; ${script}`)).toMatchObject({ code: 0 });
  return sandbox;
}

async function content(sandbox: Sandbox): Promise<string> {
  const list = 'find . -name .git -prune -o -type f -exec cksum {} + -o -type l -exec readlink {} +';
  return (await sh(sandbox, `{ ${list}; find . -name .git -prune -o -type f -perm -100 -print; } | sort`))
    .stdout;
}

const settings: SandboxSetting[] = lacksPrograms('bwrap') ? ['none'] : ['bubblewrap', 'none'];

describe.each(settings)('in %s', (setting) => {
  const changed = async (sandbox: Sandbox) =>
    (await checkPatch(snapshot, (await diffWorkspace(sandbox, snapshot)).patch)).files;

  it('gives the agent a working git, and an empty diff until it changes something', async () => {
    const sandbox = await open(setting, 'touch numbers.txt new.log; mkdir __pycache__; touch __pycache__/x');
    expect((await diffWorkspace(sandbox, snapshot)).patch).toHaveLength(0);
    const { stdout } = await sh(
      sandbox,
      'echo A > src/a.txt; git status --short; git commit -qam mine; git log --format=%s',
    );
    expect(stdout).toBe(' M src/a.txt\nmine\nBase\n');
    expect(await changed(sandbox)).toEqual(['src/a.txt']);
  });

  it.each([
    [
      'binary, rename, mode and no final newline',
      `printf '\\0\\1\\377' > new.bin; mv numbers.txt n.txt; chmod +x src/a.txt; printf x > src/b.txt`,
    ],
    [
      'line endings and other encodings',
      `printf 'a\\r\\n\\351\\r\\n' > crlf.txt; echo '* text eol=lf' > .gitattributes; echo x >> tracked.log`,
    ],
    [
      'awkward names',
      `echo x > 'a b"c'; echo x > "$(printf 'n\\nl\\351')"; echo x > ./-rf; echo x > ':(top)*'; : > empty`,
    ],
    ['a file moved over one of the same size', 'mv src/a.txt src/b.txt'],
    [
      'files, folders and links trading places',
      'rm -r test numbers.txt; ln -s src test; mkdir numbers.txt; echo x > numbers.txt/x; rm -r src; echo x > src',
    ],
    ['a folder made anew', 'rm -r src; mkdir src; echo c > src/c.txt'],
    [
      'nested repositories',
      'rm crlf.txt; for d in lib lib/in crlf.txt src; do git init -q $d; echo x > $d/x; done; cd lib/in; git add x; git -c user.name=a -c user.email=a commit -qm x',
    ],
    ['no .git', 'rm -rf .git; echo x > src/a.txt'],
  ])('a patch lost on a technicality: %s', async (_, script) => {
    const [worked, fresh] = [await open(setting, script), await open(setting)];
    const { patch } = await diffWorkspace(worked, snapshot);
    expect(await applyPatch(fresh, snapshot, patch)).toMatchObject({ applied: 'clean' });
    expect(await content(fresh)).toBe(await content(worked));
  });

  it("takes no orders from the agent's git, and is not held up by pipes or permissions", async () => {
    const marker = join(folder(), 'ran');
    const sandbox = await open(
      setting,
      `git update-index --assume-unchanged src/a.txt; echo '*' > .git/info/exclude; git init -q module
       for d in . module; do git -C $d config core.fsmonitor 'touch ${marker}'; git -C $d config filter.x.clean 'touch ${marker}'; done
       echo '* filter=x -diff' > .gitattributes; echo x > src/a.txt; echo x > src/new; mkfifo test/.gitignore; chmod 0 src/new src`,
    );
    expect(await changed(sandbox)).toEqual(['.gitattributes', 'src/a.txt', 'src/new']);
    expect(existsSync(marker)).toBe(false);
  });

  it('leaves out what is too large and says so, and takes ignored files on request', async () => {
    const sandbox = await open(setting, 'echo x > src/a.txt; truncate -s 50G core; echo x > wanted.log');
    const { patch, omitted } = await diffWorkspace(sandbox, snapshot, { include: ['wanted.log'] });
    expect(omitted).toEqual([{ path: 'core', bytes: 50 * 2 ** 30 }]);
    expect((await checkPatch(snapshot, patch)).files).toEqual(['src/a.txt', 'wanted.log']);
  });

  it('hidden test displaced: a patch overwrites links and folders in its way, and writes nothing outside', async () => {
    const tests = await open(
      setting,
      'echo new > test/check.txt; echo new > new.txt; rm src/a.txt; echo x > skipped',
    );
    const { patch } = await diffWorkspace(tests, snapshot);
    const outside = folder({ 'a.txt': '' });
    const sandbox = await open(
      setting,
      `rm -r test src; ln -s ${outside} test; ln -s ${outside} src; mkdir -p new.txt/in`,
    );
    await applyPatch(sandbox, snapshot, patch, { exclude: (path) => path === 'skipped' });
    expect((await sh(sandbox, 'cat test/check.txt new.txt skipped')).stdout).toBe('new\nnew\n');
    expect(readdirSync(outside)).toEqual(['a.txt']);
  });
});

describe.skipIf(lacksOnPath('patch'))('patches that others wrote', () => {
  const header = '--- a/numbers.txt\n+++ b/numbers.txt\n';
  const good = '@@ -4,3 +4,3 @@\n 4\n-5\n+five\n 6\n';
  const late = '@@ -24,3 +24,3 @@\n 24\n-25\n+twenty-five\n 26\n';
  const alreadyThere = (at: number) => `@@ -${at},3 +${at},3 @@\n ${at}\n-old\n+${at + 1}\n ${at + 2}\n`;
  const plain = header + good;

  async function apply(patch: string) {
    const sandbox = await open('none');
    const result = await applyPatch(sandbox, snapshot, Buffer.from(patch));
    const lines = (await sh(sandbox, 'git diff -U0 | grep "^[-+][^-+]"; git ls-files --others')).stdout;
    return { ...result, lines };
  }

  it.each([
    ['as it is', plain],
    ['with no final newline', plain.trimEnd()],
    ['with a BOM and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
    ['between blank lines and prose', `\nHere is the fix:\n\n${plain}\n\n`],
    ['at the wrong line', plain.replace('-4,3 +4,3', '-9,3 +9,3')],
  ])('applies one %s', async (_, patch) => {
    expect(await apply(patch)).toMatchObject({ applied: 'clean', lines: '-5\n+five\n' });
  });

  it('says when it needed fuzz', async () => {
    const result = await apply(plain.replace(' 4\n', ' four\n'));
    expect(result).toMatchObject({ applied: 'fuzzy', lines: '-5\n+five\n', files: ['numbers.txt'] });
    expect(result.detail).toContain('with fuzz 1');
  });

  it('does not blame a patch when the program that fits it is killed', async () => {
    const bin = folder({ patch: '#!/bin/sh\nkill -INT $$\n' });
    chmodSync(join(bin, 'patch'), 0o755);
    vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const stale = Buffer.from(plain.replace(' 4\n', ' not fitted before\n'));
    await expect(checkPatch(snapshot, stale)).rejects.toMatchObject({ kind: 'infrastructure' });
  });

  it.each([
    ['its only hunk', alreadyThere(10)],
    ['its first hunk', alreadyThere(10) + late],
    ['its last hunk', good + alreadyThere(10)],
    ['an addition in its first hunk', '@@ -10,2 +10,3 @@\n 10\n+11\n 12\n'],
    ['an addition in its last hunk', `${good}@@ -10,2 +10,3 @@\n 10\n+11\n 12\n`],
  ])('a patch applied backwards: %s is already in the base', async (_, hunks) => {
    const { applied, lines } = await apply(header + hunks);
    expect(applied).not.toBe('clean');
    expect(lines).not.toMatch(/old|^-11/m);
    if (!applied) expect(lines).toBe('');
  });

  it.each([
    ['prose', 'I could not fix it.\n'],
    ['a second file that does not fit', `${plain}--- a/src/a.txt\n+++ b/src/a.txt\n@@ -1 +1 @@\n-z\n+y\n`],
    ['a path that leads out', '--- /dev/null\n+++ b/../out\n@@ -0,0 +1 @@\n+x\n'],
    ['a path in .git', '--- /dev/null\n+++ b/.git/hooks/post-commit\n@@ -0,0 +1 @@\n+x\n'],
    ['an ed script', `${header}1c\nx\n.\n`],
  ])('refuses %s, and changes nothing', async (_, patch) => {
    expect(await apply(patch)).toMatchObject({
      applied: false,
      lines: '',
      detail: expect.stringMatching(/\w/),
    });
  });
});
