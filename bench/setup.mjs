// With `setup` warm: how soon a case's workspace is ready, and how long its hidden tests take in the sandbox against a
// developer's own warm checkout. Both run the tests once, just after the fix is applied, so that no result is cached.
// Usage: node scripts/build.mjs && node bench/setup.mjs SUITE [CASES]
// SUITE is one that `retrial import git` wrote for a local clone. The checkout runs its commands with no sandbox.
import '../dist/kinds/index.js';
import { tmpdir } from 'node:os';
import { execa } from 'execa';
import { localContext } from '../dist/activities/context.js';
import { kindOf } from '../dist/activities/kind.js';
import { applyPatch } from '../dist/adapters/git/apply.js';
import { openSnapshot } from '../dist/adapters/git/snapshot.js';
import { withScratch } from '../dist/adapters/sandbox/scratch.js';
import { openServices } from '../dist/adapters/services.js';
import { loadSuite } from '../dist/adapters/suite-files/load-suite.js';
import { startSandbox } from '../dist/kinds/patch/run/start-sandbox.js';
import { parseDiff } from '../dist/kinds/patch/schema/diff.js';
import { fillCommand } from '../dist/kinds/patch/schema/test-command.js';

const [file, count = '5'] = process.argv.slice(2);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function measure(testCase, context) {
  const { services } = context;
  await (await kindOf('patch')).checkout(testCase, context);
  const snapshot = await openSnapshot(testCase.snapshot, services);
  const diffs = await Promise.all(
    [testCase.reference, testCase.test.patch].map((hash) => services.blobs.get(hash)),
  );
  const commandIn = (dir) =>
    fillCommand(testCase.test.command, parseDiff(diffs[1].toString()), `${dir}/report.xml`);
  await (await startSandbox(testCase, snapshot, context)).stop();

  let sandbox;
  const ready = await timed(async () => {
    sandbox = await startSandbox(testCase, snapshot, context);
    await sandbox.exec({ argv: ['true'] });
  });
  for (const diff of diffs) await applyPatch(sandbox, snapshot, diff);
  const sandboxed = await timed(async () => {
    const { code, stdout } = await sandbox.exec({
      argv: ['sh', '-c', commandIn('/tmp')],
      env: testCase.environment.env,
    });
    if (code !== 0) throw new Error(`The tests of ${testCase.id} fail:\n${stdout.slice(-2000)}`);
  }).finally(() => sandbox.stop());

  const own = await withScratch(tmpdir(), async (cwd) => {
    await execa('git', ['clone', '--quiet', testCase.source, '.'], { cwd });
    await execa('git', ['checkout', '--quiet', testCase.snapshot], { cwd });
    await execa('sh', ['-c', testCase.environment.setup.command], { cwd });
    for (const input of diffs) await execa('git', ['apply'], { cwd, input });
    return timed(() => execa('sh', ['-c', commandIn(cwd)], { cwd }));
  });
  return { ready, sandboxed, own };
}

await withScratch(tmpdir(), async (home) => {
  const services = await openServices({ ...process.env, RETRIAL_HOME: home });
  const { suite, cases } = await loadSuite(file, services, { runsHere: false });
  const context = {
    ...localContext(services, suite),
    variant: { agent: 'loop' },
    journal: { events: [], append: console.error },
  };
  const rows = [];
  for (const entry of cases.slice(0, Number(count)))
    rows.push(await measure(await services.runs.case(entry), context));
  const of = (figure) => median(rows.map(figure));
  console.log(
    `Medians of ${rows.length} cases. The workspace is ready in ${of(({ ready }) => ready).toFixed(0)} ms.`,
  );
  console.log(
    `The tests take ${of(({ sandboxed }) => sandboxed).toFixed(0)} ms in the sandbox and ${of(({ own }) => own).toFixed(0)} ms in a checkout.`,
    `The median ratio is ${of(({ sandboxed, own }) => sandboxed / own).toFixed(2)}.`,
  );
});
