// Times a workspace on 25,000 files, from a warm cache until its first command has run, against `git worktree add`.
// It also times each later command.
// Usage: node scripts/build.mjs && node bench/workspace.mjs
import '../dist/kinds/index.js';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { diffWorkspace } from '../dist/adapters/git/diff.js';
import { openSnapshot } from '../dist/adapters/git/snapshot.js';
import { storeCommit } from '../dist/adapters/git/store-snapshot.js';
import { openSandboxProvider } from '../dist/adapters/sandbox/open-sandbox.js';
import { openServices } from '../dist/adapters/services.js';

const [files, rounds] = [25_000, 5];
const root = mkdtempSync(join(tmpdir(), 'retrial-bench-'));
const repo = join(root, 'repo');
const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost', '-c', 'gc.auto=0'];
const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: repo, encoding: 'utf8' }).trim();

for (let at = 0; at < files; at++) {
  const folder = join(repo, `pkg${at % 50}`, `part${at % 2500}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `file${at}.go`), `// line of file ${at}\n`.repeat(200));
}
git('init', '-q');
git('add', '-A');
git('commit', '-qm', 'Base');
const commit = git('rev-parse', 'HEAD');
const services = await openServices({ ...process.env, RETRIAL_HOME: join(root, 'home'), RETRIAL_STORE: '' });
const provider = await openSandboxProvider('bubblewrap', services, { trusted: false });

const times = {};
async function timed(name, work) {
  const started = performance.now();
  const result = await work();
  times[name] = [...(times[name] ?? []), performance.now() - started];
  return result;
}
const median = (name) => times[name].toSorted((a, b) => a - b)[times[name].length >> 1];

await timed('store and cache the commit, once', async () => {
  await storeCommit(repo, commit, services);
  await openSnapshot(commit, services);
});
for (let round = 0; round < rounds; round++) {
  // Unmounting an overlay flushes its disk, which would charge the last round's worktree to this workspace.
  execFileSync('sync');
  const { snapshot, sandbox } = await timed('workspace', async () => {
    const snapshot = await openSnapshot(commit, services);
    const sandbox = await provider.start({ base: snapshot.dir });
    const { code } = await sandbox.exec({ argv: ['sh', '-c', 'echo edit >> pkg0/part0/file0.go'] });
    if (code !== 0) throw new Error('The command failed');
    return { snapshot, sandbox };
  });
  for (let at = 0; at < 10; at++) await timed('a later command', () => sandbox.exec({ argv: ['true'] }));
  const { patch } = await timed('its diff', () => diffWorkspace(sandbox, snapshot));
  if (!patch.includes('+edit')) throw new Error('The diff lacks the edit');
  await timed('stopping it', () => sandbox.stop());
  await timed('git worktree add', () => git('worktree', 'add', '-q', '--detach', join(root, `tree${round}`)));
}

console.table(Object.keys(times).map((step) => ({ step, 'median ms': Math.round(median(step)) })));
const ratio = median('git worktree add') / median('workspace');
console.log(
  `${ratio.toFixed(0)} times faster; overlays: ${provider.overlays}; load ${loadavg()[0].toFixed(1)}`,
);
rmSync(root, { recursive: true, force: true });
