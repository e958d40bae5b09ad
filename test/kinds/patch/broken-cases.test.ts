import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { diffOf, jsonLines } from './diffs.js';
import { replay } from './replay.js';
import { fixed, fixedTotal, shop, shopCase, shopFiles, shopTest } from './shop.js';

const skip = lacksPrograms('temporal', 'bwrap');

test.skipIf(skip)(
  'infrastructure scored as failure: two broken setups of three give 1 of 1, two errors and exit 1',
  async () => {
    const patch = diffOf(shop, fixed);
    const { p, report, exitCode, row } = await replay(shopFiles, {
      sound: { ...shopCase(''), patch },
      'no-runner': { ...shopCase('', { test: { ...shopTest, command: 'no-such-runner {files}' } }), patch },
      'no-library': {
        ...shopCase('', { test: { command: 'node -e "require(\'no-such-library\')"' } }),
        patch,
      },
    });
    onTestFinished(() => p.close());
    expect(report.variants[0]).toMatchObject({ scored: 1, errors: 2, passRate: { value: 1 } });
    expect(exitCode).toBe(1);
    expect(row('no-runner').reason).toMatch(
      /does not work even with the reference.*no-such-runner.*not found/,
    );
    expect(row('no-library').reason).toContain('no-such-library');
  },
);

describe.skipIf(skip)('a case that cannot discriminate', () => {
  let p: Awaited<ReturnType<typeof project>>;
  let validation: { cases: { case: string; problems: string[]; errors: string[] }[] };
  beforeAll(async () => {
    p = await project({
      ...shopFiles,
      'half.diff': diffOf(shop, fixedTotal),
      'cases.jsonl': jsonLines([
        shopCase('sound'),
        shopCase('wrong-reference', { reference: './half.diff' }),
        shopCase('already-passes', { test: { ...shopTest, failToPass: ['formats cents'], passToPass: [] } }),
        shopCase('misspelt', { test: { ...shopTest, failToPass: ['counts the quantities'] } }),
        shopCase('empty-list', { test: { ...shopTest, failToPass: [] } }),
      ]),
      'suite.yaml': { cases: './cases.jsonl', concurrency: 2, variants: [{ id: 'floor', agent: 'noop' }] },
    });
    validation = await p.json('validate', 'suite.yaml');
  });
  afterAll(() => p?.close());
  const checkOf = (id) => validation.cases.find((check) => check.case === id);

  test('is not a sound one', () => {
    expect(checkOf('sound')).toMatchObject({ problems: [], errors: [] });
  });

  test('a listed test is not found: validate shows the nearest ids', () => {
    expect(checkOf('misspelt').problems).toEqual([
      expect.stringContaining('matches no test (nearest: "counts the quantity"'),
    ]);
  });

  test.each([
    ['wrong-reference', 'The reference fails: counts the quantity (failToPass) fails'],
    ['already-passes', 'Doing nothing passes'],
    ['empty-list', 'failToPass is empty'],
  ])('is named by validate: %s', (id, reason) => {
    expect(checkOf(id).problems).toContainEqual(expect.stringContaining(reason));
  });
});
