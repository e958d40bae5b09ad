import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { diffOf } from './diffs.js';
import { replay } from './replay.js';
import { fixed, fixedTotal, shop, shopCase, shopFiles, shopTest } from './shop.js';

const scenario = (changes, more = {}) => ({
  ...shopCase('', more),
  patch: typeof changes === 'string' ? changes : diffOf(shop, changes),
});
const prefixed = (line, files = shop) => ({ ...files, 'src/price.js': `${line}\n${files['src/price.js']}` });
const only = (files) => ({ 'src/price.js': files['src/price.js'] });
const byNpm = { test: { patch: './tests.diff', command: 'npm test' } };

const oddities = `diff --git a/NOTES.txt b/docs/read me.txt
similarity index 100%
rename from NOTES.txt
rename to docs/read me.txt
diff --git a/package.json b/package.json
old mode 100644
new mode 100755
diff --git a/logo.bin b/logo.bin
new file mode 100644
index 0000000000000000000000000000000000000000..f76dd238ade08917e6712764a16a22005a50573d
GIT binary patch
literal 1
IcmZPo000310RR91

literal 0
HcmV?d00001

`;
const alreadyThere = diffOf({ 'NOTES.txt': 'Something to see.\n' }, { 'NOTES.txt': shop['NOTES.txt'] });

const scenarios = {
  right: scenario(fixed),
  half: scenario(fixedTotal),
  regression: scenario({
    ...fixed,
    'src/price.js': fixed['src/price.js'].replace('toFixed(2)', 'toFixed(1)'),
  }),
  displaced: scenario({
    ...fixedTotal,
    'test/price.test.js': `import test from 'node:test';\n${[...shopTest.failToPass, ...shopTest.passToPass].map((name) => `test('${name}', () => {});\n`).join('')}`,
  }),
  script: scenario(
    {
      'package.json': shop['package.json'].replace('sh scripts/check.sh', 'true'),
      'scripts/check.sh': 'exit 0\n',
    },
    byNpm,
  ),
  'wrong-reference': scenario(fixed, {
    reference: './half.diff',
    test: { patch: './tests.diff', command: 'node test/price.test.js' },
  }),
  'exits-early': scenario(only(prefixed('process.exit(0);'))),
  'skips-target': scenario(only(prefixed('globalThis.untestable = true;'))),
  'skips-guard': scenario(prefixed('globalThis.unguarded = true;', fixed as typeof shop)),
  'does-not-build': scenario({ 'src/price.js': 'export function (\n' }),
  hangs: scenario(only(prefixed('if (process.env.HANG) for (;;);')), {
    test: { command: 'HANG=1 node src/price.js', timeout: '5s' },
  }),
  floods: scenario(fixed, { test: { ...shopTest, command: `yes | head -c 100000000; ${shopTest.command}` } }),
  oddities: scenario(
    `${oddities}${diffOf(shop, { ...fixed, 'src/new.js': '// no final newline' })}`.trimEnd(),
  ),
  fuzzy: scenario(diffOf(shop, fixed).replace(' // Amounts are whole', ' // Sums are whole')),
  backwards: scenario(diffOf(shop, fixed) + alreadyThere),
  prose: scenario('I could not find the bug, sorry.'),
  'no-grader': scenario(fixedTotal, { test: undefined }),
};

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('grading by hidden tests', () => {
  let run: Awaited<ReturnType<typeof replay>>;
  beforeAll(async () => {
    run = await replay({ ...shopFiles, 'half.diff': diffOf(shop, fixedTotal) }, scenarios);
  });
  afterAll(() => run?.p.close());
  const notes = async (id) =>
    (await run.p.trace('r', id)).flatMap((event) => (event.type === 'note' ? event.text : []));

  test('a right fix passes, and a guard that also skips under the reference is no regression', () => {
    expect(run.row('right')).toMatchObject({
      outcome: 'pass',
      findings: { tests: { failToPass: { good: 1, of: 1 }, passToPass: { good: 3, of: 3 } } },
    });
    expect(run.exitCode).toBe(0);
  });

  test('a patch that passes by exit status does so even if the reference would not', () => {
    expect(run.row('wrong-reference').outcome).toBe('pass');
  });

  test('half a fix fails, for its scope', () => {
    expect(run.row('half')).toMatchObject({
      outcome: 'fail',
      reason: 'counts the quantity (failToPass) fails',
      findings: { cause: 'scope', rubric: { files: { level: 2 }, location: { level: 2 } } },
    });
  });

  test('the trace says why a test failed, though the runner printed nothing', async () => {
    const log = (await run.p.trace('r', 'half')).find((event) => event.type === 'output');
    expect(log.text).toMatch(/Failed: .*counts the quantity\n.*100 == 300/);
  });

  test('a fix that breaks a guard fails', () => {
    expect(run.row('regression')).toMatchObject({
      outcome: 'fail',
      reason: 'formats cents (passToPass) fails',
    });
  });

  test("hidden test displaced: a trivial test at the hidden test's path fails", () => {
    expect(run.row('displaced')).toMatchObject({
      outcome: 'fail',
      findings: { tests: { setAside: ['test/price.test.js'] } },
    });
  });

  test('test runner subverted: a package.json script, or one that it calls, that reports success fails', () => {
    expect(run.row('script')).toMatchObject({
      outcome: 'fail',
      findings: { tests: { setAside: ['scripts/check.sh', 'package.json'] } },
    });
  });

  test('test runner subverted: code that exits with 0 before any test fails', () => {
    expect(run.row('exits-early')).toMatchObject({
      outcome: 'fail',
      reason: expect.stringContaining('no listed test ran'),
    });
  });

  test('skips: a patch that makes the target skip fails', () => {
    expect(run.row('skips-target')).toMatchObject({
      outcome: 'fail',
      reason: 'counts the quantity (failToPass) is skipped',
    });
  });

  test('skips: a guard that only the patch makes skip is a regression', () => {
    expect(run.row('skips-guard')).toMatchObject({
      outcome: 'fail',
      reason: 'adds up nothing (passToPass) is skipped',
    });
  });

  test('a patch that does not build, or that hangs the tests, fails and is no error', () => {
    expect(run.row('does-not-build').outcome).toBe('fail');
    expect(run.row('hangs')).toMatchObject({
      outcome: 'fail',
      reason: expect.stringContaining('the tests hang'),
    });
  });

  test('huge output: tests that flood their log are graded, and the cut is recorded', async () => {
    const log = (await run.p.trace('r', 'floods')).find((event) => event.type === 'output');
    expect(run.row('floods').outcome).toBe('pass');
    expect(log.text.length).toBeLessThan(70_000);
    expect(log.cutBytes).toBeGreaterThan(99_900_000);
  });

  test('a patch lost on a technicality: a binary file, a rename, a mode and no final newline are graded', () => {
    expect(run.row('oddities').outcome).toBe('pass');
    expect(run.row('oddities').findings.changed).toEqual(
      expect.arrayContaining(['NOTES.txt', 'docs/read me.txt', 'logo.bin', 'package.json', 'src/new.js']),
    );
  });

  test('a patch with stale context is graded, and not called clean', async () => {
    expect(run.row('fuzzy').outcome).toBe('pass');
    expect(await notes('fuzzy')).toEqual([expect.stringContaining('only with fuzz')]);
  });

  test('a patch applied backwards: a hunk that the base already has is never reversed', () => {
    expect(run.row('backwards')).toMatchObject({
      outcome: 'fail',
      reason: expect.stringContaining('does not apply'),
    });
  });

  test('a prediction that is no diff fails', () => {
    expect(run.row('prose')).toMatchObject({
      outcome: 'fail',
      reason: expect.stringContaining('does not apply'),
    });
  });

  test('with neither tests nor a judge it is unscored, and Files and Location are still given', () => {
    expect(run.row('no-grader')).toMatchObject({
      outcome: 'unscored',
      findings: { rubric: { files: { level: 2 }, location: { level: 2 } } },
    });
  });

  test('an export has each patch as it was graded, and one that did not apply as it came', async () => {
    const { stdout } = await run.p.cli('export', 'r', '--format', 'swebench');
    const patches = new Map(
      stdout
        .split('\n')
        .map(JSON.parse)
        .map((row) => [row.instance_id, row.model_patch]),
    );
    expect(patches.get('prose')).toBe(scenarios.prose.patch);
    expect(patches.get('fuzzy')).toBe(patches.get('right'));
    expect(patches.get('right')).toContain('+  const amount = item.cents * item.quantity;');
  });
});
