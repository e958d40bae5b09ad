import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { storeCommit } from '../../../adapters/git/store-snapshot.js';
import { openServices } from '../../../adapters/services.js';
import { caseText, folderWith, load, refusal } from '../suite-files/load.js';
import { commitAll, inFolder } from './sources.js';

const add = (name, path) => `git -c protocol.file.allow=always submodule -q add ../${name} ${path}`;

/** repo has lib as a submodule, which has data as one. data moves on after it is pinned. */
async function nested(then, caseFile = caseText()) {
  const folder = await folderWith({
    'data/rate.txt': 'pinned\n',
    'lib/lib.txt': 'lib\n',
    'cases/one.yaml': caseFile,
  });
  inFolder(
    folder.dir,
    `(cd data; git init -q; ${commitAll}); (cd lib; git init -q; ${add('data', 'data')}; ${commitAll})
(cd repo; git init -q; ${add('lib', "'vendor/the lib'")}; ${commitAll})
(cd data; echo later > rate.txt; ${commitAll}); ${then}`,
  );
  return folder;
}

async function filesOf(folder) {
  const services = await openServices(folder.env);
  const [{ source, snapshot }] = (await load(folder)).tasks;
  if (source) await storeCommit(source, snapshot, services);
  return (await openSnapshot(snapshot, services)).dir;
}

test.each([
  ['a path', caseText()],
  ['a URL', undefined],
])(
  'the snapshot is not the project: from %s, submodules are there as pinned, with no history',
  async (_, text) => {
    const folder = await nested('true');
    await folder.write({
      'cases/one.yaml': text ?? caseText().replace('../repo', `file://${folder.dir}/repo`),
    });
    const dir = await filesOf(folder);
    expect(readFileSync(join(dir, 'vendor/the lib/data/rate.txt'), 'utf8')).toBe('pinned\n');
    expect(inFolder(dir, 'git rev-list --all --count; find . -name .git; git status --short')).toBe(
      '1\n./.git',
    );
  },
);

test('the snapshot is not the project: a submodule that cannot be fetched is named at load, and can be done without', async () => {
  const folder = await nested('rm -rf data');
  expect(await refusal(folder)).toContain('The submodule vendor/the lib/data cannot be fetched');
  await folder.write({ 'cases/one.yaml': `${caseText()}submodules: false\n` });
  expect(inFolder(await filesOf(folder), 'find vendor -type f')).toBe('');
});
