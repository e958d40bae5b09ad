import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { lockRoot } from '#runner/lock.js';
import { prepareWorkspace } from '#runner/workspace.js';

function rootFor(t) {
  const root = mkdtempSync(join(tmpdir(), 'conveyor-'));
  t.after(() => rmSync(root, { recursive: true }));
  return root;
}

test('each attempt gets an empty directory', async (t) => {
  const root = rootFor(t);
  await prepareWorkspace(root, { id: 1, project: 'shop' }, { number: 1 });
  const second = await prepareWorkspace(root, { id: 1, project: 'shop' }, { number: 2 });
  assert.deepEqual(readdirSync(second), []);
});

test('a root can be locked again once it is given up', async (t) => {
  const root = rootFor(t);
  const unlock = await lockRoot(root);
  await unlock();
  await assert.doesNotReject(lockRoot(root));
});
