import { execa } from 'execa';
import { expect, it } from 'vitest';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { openServices } from '../../../adapters/services.js';
import { lacksOnPath } from '../../support/programs.js';
import { folders } from '../sandbox/scene.js';

const folder = folders();

/** Tries a patch that is larger than the room on its disk, and again once there is room. */
const tryTwice = `import { randomBytes } from 'node:crypto';
  import { rmSync, writeFileSync } from 'node:fs';
  import { checkPatch } from './dist/adapters/git/apply.js';
  const { SNAPSHOT, FIRST_LINE, TMPDIR } = process.env;
  const added = randomBytes(300_000).toString('base64');
  const patch = ['--- a/a.txt', '+++ b/a.txt', '@@ -1,3 +1,4 @@', ' ' + FIRST_LINE, ' b', '+' + added, ' c', ''];
  const check = () =>
    checkPatch(JSON.parse(SNAPSHOT), Buffer.from(patch.join('\\n'))).then((fit) => fit.applied, (error) => error.kind);
  writeFileSync(TMPDIR + '/filler', Buffer.alloc(1900 * 1024));
  console.log(await check());
  rmSync(TMPDIR + '/filler');
  console.log(await check());`;

it.skipIf(lacksOnPath('unshare', 'patch')).each([
  ['a', 'clean'],
  ['not a', 'fuzzy'],
])("a full disk is not the patch's fault, and is not remembered: context %s, %s", async (FIRST_LINE, fit) => {
  const services = await openServices({ ...process.env, RETRIAL_HOME: folder() });
  const snapshot = await snapshotOf(folder({ 'a.txt': 'a\nb\nc\n' }), undefined, services);
  const onSmallDisk = ['-Urm', 'sh', '-c', 'mount -t tmpfs -o size=2m tmpfs "$TMPDIR" && exec "$@"', 'sh'];
  const env = { SNAPSHOT: JSON.stringify(snapshot), FIRST_LINE, TMPDIR: folder() };
  const node = [process.execPath, '--input-type=module', '-e', tryTwice];
  const { stdout } = await execa('unshare', [...onSmallDisk, ...node], { env, lines: true });
  expect(stdout).toEqual(['disk', fit]);
});
