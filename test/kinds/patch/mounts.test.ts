import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inFolder } from '../../adapters/git/sources.js';
import { caseText, folderWith, load, refusal } from '../../adapters/suite-files/load.js';
import { commit } from './diffs.js';

const suiteWith = (agent, cases = './cases') => ({
  'suite.yaml': { cases, variants: [{ id: 'spy', agent }] },
});
const mounting = (path, cases?) => suiteWith({ command: ['true'], mounts: [path] }, cases);
const card = { id: 'one', report: 'It broke.', expected_verdict: 'bug' };
const task = { script: [{ prompt: 'Scale it.' }], verifier: '../checks/verify.sh' };
const elsewhere = { runsHere: false };

test.each([
  ['the folder of the cases', mounting('.'), 'cases/one.yaml'],
  ['the reference, by a link', mounting('./link'), 'cases/fix.diff'],
  ["a CLI's mount", suiteWith({ codex: { mounts: ['./cases'] } }), 'cases/one.yaml'],
  ["a command's argument", suiteWith({ command: ['cat', './cases/fix.diff'] }), 'cases/fix.diff'],
  [
    "the tests' mount",
    { 'cases/one.yaml': `${caseText()}test: { command: "true", mounts: [.] }` },
    'cases/one.yaml',
  ],
  ['the source repository', mounting('./repo'), 'repo/a.txt'],
  ["a part of the source's history", mounting('./repo/.git/objects'), 'repo/.git'],
  ['another clone', mounting('./copies'), 'copies/clone'],
  ['the store', mounting('./.retrial/store'), '.retrial/store'],
  ['a triage card', { ...mounting('./cards', './cards'), 'cards/one.yaml': card }, 'cards/one.yaml'],
  [
    "a task's verifier",
    { ...mounting('./checks', './scale'), 'scale/task.yaml': task, 'checks/verify.sh': '#!/bin/sh\n' },
    'checks/verify.sh',
  ],
])('a mount shows the answer: %s is refused, with the path named', async (_, files, path) => {
  const folder = await folderWith({ '.retrial/store/note': '', ...files });
  commit(join(folder.dir, 'repo'));
  inFolder(folder.dir, 'git clone -q --bare repo copies/clone');
  symlinkSync('cases/fix.diff', join(folder.dir, 'link'));
  expect(await refusal(folder, elsewhere)).toContain(`would show agents ${path},`);
});

test('a mount inside the source repository that shows no answer is allowed', async () => {
  const folder = await folderWith({ ...mounting('./repo/tools'), 'repo/tools/agent.py': '' });
  commit(join(folder.dir, 'repo'));
  expect((await load(folder, elsewhere)).cases).toHaveLength(1);
});
