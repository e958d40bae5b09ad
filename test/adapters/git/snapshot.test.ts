import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { GitError } from '../../../adapters/git/git.js';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { isRepository, isUrl, resolveCommits } from '../../../adapters/git/source.js';
import { storeCommit, storeFolder } from '../../../adapters/git/store-snapshot.js';
import { sourceFiles } from '../../../adapters/search/source-files.js';
import { openServices } from '../../../adapters/services.js';
import { InputError } from '../../../domain/problems.js';
import { folders } from '../sandbox/scene.js';
import { commitAll, inFolder } from './sources.js';

const folder = folders();
const env = { PATH: process.env.PATH };
const fresh = (more = {}) => openServices({ ...env, RETRIAL_HOME: folder(), ...more });

const repo = folder({ 'app.txt': 'bug\n', 'crlf.txt': 'a\r\n', 'id.txt': '$Id$\n', 'hidden.txt': 'kept\n' });
inFolder(repo, `git init -qb trunk; ln -s /etc/passwd link; git add -A`);
inFolder(
  repo,
  `printf '* text=auto eol=crlf filter=shout ident\\nhidden.txt export-ignore\\n' > .gitattributes`,
);
const base = inFolder(
  repo,
  'git add .gitattributes; git commit -qm base; git tag -am old v1; git rev-parse HEAD',
);
const fix = inFolder(repo, `echo THE-FIX > app.txt; ${commitAll}; git tag v2; git branch fixed`);
const unmerged = inFolder(repo, 'git commit-tree -m review HEAD^{tree}');
inFolder(repo, `git update-ref refs/pull/1/head ${unmerged}; git gc -q`);
const bare = join(folder(), 'bare.git');
inFolder(repo, `git clone -q --mirror . ${bare}; git -C ${bare} config uploadpack.allowFilter true`);
const unknown = '1'.repeat(40);

describe.each([
  ['a checkout', repo],
  ['a bare repository', bare],
  ['a URL', `file://${bare}`],
  ['a URL that cannot filter', `file://${repo}`],
])('%s', (_, source) => {
  it('resolves hashes, tags and branches at once, and leaves out what it lacks', async () => {
    const known = {
      [base]: base,
      [base.slice(0, 7)]: base,
      v1: base,
      fixed: fix,
      HEAD: fix,
      'v2~1': base,
      [unmerged]: unmerged,
    };
    const odd = [
      unknown,
      'nope',
      '--all',
      '',
      'v1\nv2',
      ':/base',
      'HEAD:app.txt',
      'HEAD^{tree}',
      'trunk@{9}',
      'trunk@{upstream}',
    ];
    const found = await resolveCommits(source, [...odd, ...Object.keys(known)], { env });
    expect(Object.fromEntries(found)).toEqual(known);
    expect([...(await resolveCommits(source, [base, fix], { env })).keys()]).toEqual([base, fix]);
  });

  it('the future leaks: no object, ref or file of a snapshot shows a later commit or the source', async () => {
    const { dir } = await snapshotOf(source, 'v1', await fresh());
    const everything = inFolder(
      dir,
      'git cat-file --batch-all-objects --batch; cat .git/config; find .git -type f',
    );
    for (const secret of ['THE-FIX', fix, base, repo, bare]) expect(everything).not.toContain(secret);
    expect(inFolder(dir, 'git log --all --format=%s%d; git remote; git status --short')).toBe(
      'Base (HEAD -> main)',
    );
  });

  it('says that an unknown commit is beyond retrying', async () => {
    await expect(storeCommit(source, unknown, await fresh())).rejects.toMatchObject({ kind: 'permanent' });
  });
});

it('never reads a source as an option, or a subfolder as its repository', async () => {
  const marker = join(folder(), 'ran');
  for (const source of [
    `--upload-pack=touch ${marker}`,
    `ext::touch ${marker}`,
    join(repo, 'sub'),
    'file:///no/such',
  ]) {
    await expect(resolveCommits(source, ['HEAD'], { env })).rejects.toThrow(GitError);
  }
  expect(existsSync(marker)).toBe(false);
  expect(['git@example.test:a/b', 'https://example.test/a', './a:b', '-o@x:y'].map(isUrl)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect([repo, bare, folder()].map(isRepository)).toEqual([true, true, false]);
});

it("holds the commit's bytes, whatever attributes and the user's configuration say", async () => {
  const HOME = folder({
    '.gitconfig': '[core]\nautocrlf=true\n[filter "shout"]\nsmudge=tr a-z A-Z\nrequired=true\n',
  });
  const snapshot = await snapshotOf(repo, base, await fresh({ HOME }));
  const files = (await sourceFiles(snapshot)).filter(({ mode }) => mode.startsWith('100'));
  expect(files.slice(1).map(({ path }) => [path, readFileSync(join(snapshot.dir, path), 'utf8')])).toEqual([
    ['app.txt', 'bug\n'],
    ['crlf.txt', 'a\r\n'],
    ['hidden.txt', 'kept\n'],
    ['id.txt', '$Id$\n'],
  ]);
  expect(inFolder(snapshot.dir, 'git rev-parse HEAD:app.txt')).toBe(
    inFolder(repo, 'git rev-parse v1:app.txt'),
  );
});

it('fills caches from the store alone, several at once', async () => {
  const source = folder({ a: 'a' });
  const commit = inFolder(source, `git init -q --object-format=sha256; ${commitAll}`);
  const RETRIAL_STORE = folder();
  await storeCommit(source, commit, await fresh({ RETRIAL_STORE }));
  rmSync(source, { recursive: true });
  const home = folder();
  // Two names for one cache keep the fills apart, as two processes would be.
  const alias = inFolder(folder(), `ln -s ${home} home; echo $PWD/home`);
  const workers = await Promise.all(
    [home, alias, folder()].map((RETRIAL_HOME) => fresh({ RETRIAL_STORE, RETRIAL_HOME })),
  );
  const snapshots = await Promise.all(workers.map((worker) => openSnapshot(commit, worker)));
  expect(snapshots.map(({ dir }) => inFolder(dir, 'cat a; git status --short'))).toEqual(['a', 'a', 'a']);
});

it('stores a plain folder by content, without repositories, state or what is left out', async () => {
  const dir = folder({
    '.gitignore': 'built\n',
    built: '',
    'vendor/lib.js': '',
    'fix [1].diff': '',
    'é.sh': '',
  });
  inFolder(dir, 'git init -q vendor; chmod +x é.sh; mkfifo pipe');
  const services = await fresh({ RETRIAL_HOME: join(dir, '.retrial') });
  const id = await storeFolder(dir, services, [join(dir, 'fix [1].diff')]);
  const snapshot = await openSnapshot(id, services);
  expect((await sourceFiles(snapshot)).map(({ path }) => path)).toEqual([
    '.gitignore',
    'built',
    'vendor/lib.js',
    'é.sh',
  ]);
  expect(inFolder(snapshot.dir, 'test -x é.sh; ls -A vendor')).toBe('lib.js');
  expect(await storeFolder(dir, services, [join(dir, 'fix [1].diff')])).toBe(id);
  expect(await sourceFiles(await snapshotOf(folder(), undefined, services))).toEqual([]);
});

it('refuses what a user mistyped as bad input', async () => {
  const services = await fresh();
  await expect(snapshotOf('/no/such', undefined, services)).rejects.toThrow(InputError);
  await expect(snapshotOf(folder(), 'v1', services)).rejects.toThrow('not the top of a git repository');
  await expect(snapshotOf(repo, 'v9', services)).rejects.toThrow('has no commit v9');
});
