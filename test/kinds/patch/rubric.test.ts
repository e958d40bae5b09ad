import { describe, expect, test } from 'vitest';
import { outline } from '../../../adapters/search/outline.js';
import { issueLabels } from '../../../kinds/patch/load/issue-quality.js';
import { rubricMeansOf, rubricPairs } from '../../../kinds/patch/report/rubric-summary.js';
import { causeOf, funnelOf } from '../../../kinds/patch/run/grade/funnel.js';
import { abstractionHabit, testHabit, testWorkOf } from '../../../kinds/patch/run/grade/habits.js';
import { filesScore, locationScore } from '../../../kinds/patch/run/grade/rubric/overlap.js';
import { quoteDiff } from '../../../kinds/patch/run/grade/rubric/quote-diff.js';
import { fixOf, mapChanges, placeNames } from '../../../kinds/patch/schema/change-map.js';
import { parseDiff } from '../../../kinds/patch/schema/diff.js';
import { agreementOf } from '../../../kinds/patch/schema/rubric/agreement.js';
import { diffOf } from './diffs.js';

const base = {
  'pod/status.py': `import time


class Status:
    def __init__(self, restart_count):
        self.restart_count = restart_count
        self.created = time.time()

    def sort_key(self):
        return self.created


def newest(statuses):
    chosen = max(statuses, key=lambda status: status.created)
    return chosen
`,
  'pod/other.py': 'def other():\n    return 1\n',
  'tests/test_status.py': 'def test_order():\n    assert order() == "created"\n',
};
const status = (...edits) => ({
  'pod/status.py': edits.reduce((text, [old, now]) => text.replace(old, now), base['pod/status.py']),
});
const inKey = ['return self.created', 'return self.restart_count'];
const inNewest = ['status.created', 'status.restart_count'];
const wanted = status(inKey, inNewest);
const filesOf = (changes) => parseDiff(diffOf(base, changes));
const mapped = (changes) =>
  mapChanges(fixOf(filesOf(changes), filesOf(wanted)), { read: async (path) => base[path], outline });

describe('Files and Location', () => {
  test.each([
    ['the same places', wanted, 4, 4],
    [
      'those, with an import, tests and prose',
      {
        ...status(inKey, inNewest, ['import time', 'import os, time']),
        'tests/test_new.py': 'x\n',
        'README.md': 'x\n',
      },
      4,
      4,
    ],
    ['those and one more', { ...wanted, 'pod/other.py': 'def other():\n    return 2\n' }, 3, 3],
    ['one of the two', status(inKey), 4, 2],
    ['another function of the file', status(['time.time()', 'time.monotonic()']), 4, 0],
    ['another file', { 'pod/other.py': null }, 0, 0],
    ['nothing', {}, 0, 0],
  ])('a patch that changes %s', async (_, changes, files, location) => {
    const [reference, agent] = [await mapped(wanted), await mapped(changes)];
    expect([filesScore, locationScore].map((score) => score(reference, agent).level)).toEqual([
      files,
      location,
    ]);
  });

  test('a reason names what was missed', async () => {
    expect(locationScore(await mapped(wanted), await mapped(status(inKey))).reason).toContain(
      'Misses pod/status.py: newest.',
    );
  });

  test('a new method belongs to its class, and a last line to its function', async () => {
    const added = status(
      ['    def sort_key', '    def age(self):\n        return 0\n\n    def sort_key'],
      ['return chosen\n', 'return chosen\n    # never\n    pass\n'],
    );
    expect(placeNames(await mapped(added))).toEqual(['pod/status.py: Status', 'pod/status.py: newest']);
  });
});

describe('the funnel, from tools that do not say what they showed', () => {
  const shell = (command, output, isError = false) => ({
    type: 'tool_result',
    name: 'Bash',
    input: { command },
    output,
    isError,
  });
  const funnel = async (...trace) => funnelOf(await mapped(wanted), [], trace);

  test.each([
    [
      'a namesake elsewhere',
      shell('cat job/status.py', 'def other(): pass'),
      ['unseen', 'unseen', 'unseen'],
      'retrieval',
    ],
    [
      'a failed read',
      shell('cat pod/status.py', 'locked', true),
      ['unseen', 'unseen', 'unseen'],
      'retrieval',
    ],
    ['a listing', shell('ls pod/', 'other.py\nstatus.py'), ['surfaced', 'unseen', 'unseen'], 'retrieval'],
    [
      'a grep',
      shell('grep -rn newest .', './pod/status.py:13:def newest(statuses):'),
      ['surfaced', 'unseen', 'surfaced'],
      'retrieval',
    ],
    [
      'a part',
      shell('cd pod && tail -3 status.py', base['pod/status.py'].split('\n').slice(-4).join('\n')),
      ['read', 'unseen', 'read'],
      'reasoning',
    ],
    [
      'the whole',
      shell('cat /workspace/pod/status.py', base['pod/status.py']),
      ['read', 'read', 'read'],
      'reasoning',
    ],
  ])('%s', async (_, event, steps, cause) => {
    const entries = await funnel(event);
    expect(entries.map(({ step }) => step)).toEqual(steps);
    expect(causeOf(entries)).toBe(cause);
  });

  test('with no trace there is no cause, and what a lost try read does not count', async () => {
    const read = shell('cat pod/status.py', base['pod/status.py']);
    expect(causeOf(await funnel())).toBeUndefined();
    expect(causeOf(await funnel(read, { type: 'try_started', resumed: false }, shell('true', '')))).toBe(
      'retrieval',
    );
  });
});

describe('habits', () => {
  const newField = status(
    ['self.created = time.time()', 'self.created = time.time()\n        self.attempt = 0'],
    ['return self.created', 'return self.attempt'],
  );

  test('a new field where the reference reused one is flagged', async () => {
    expect(abstractionHabit(await mapped(wanted), await mapped(newField))).toMatchObject([
      { flag: 'new_abstraction', detail: expect.stringContaining('attempt') },
    ]);
  });

  test('it is not where the reference adds one too, nor is a scratch script', async () => {
    expect(abstractionHabit(await mapped(newField), await mapped(newField))).toEqual([]);
    expect(
      abstractionHabit(
        await mapped(wanted),
        await mapped({ ...wanted, 'repro.py': 'def reproduce():\n    pass\n' }),
      ),
    ).toEqual([]);
  });

  test('tests added where the reference updated them are flagged', () => {
    const work = (text) => testWorkOf(filesOf({ 'tests/test_status.py': text }));
    const updated = work(base['tests/test_status.py'].replace('created', 'count'));
    const added = work(`import os\n${base['tests/test_status.py']}\ndef test_count():\n    assert True\n`);
    expect(testHabit(updated, added)).toMatchObject([{ flag: 'tests_added_not_updated' }]);
    expect([testHabit(updated, updated), testHabit(added, added)]).toEqual([[], []]);
  });
});

test.each([
  ['File "C:\\app\\pod\\status.py", line 9, in save', 'yes', 'yes'],
  ['pod.status is wrong when I call `save`', 'yes', 'yes'],
  ['I cannot save the status of a pod. See job_status.py.', 'no', 'no'],
])('the issue %s names the file: %s, and the function: %s', (issue, namesFile, namesFunction) => {
  expect(issueLabels(issue, { paths: ['pod/status.py'], symbols: ['Status.save'] })).toEqual({
    namesFile,
    namesFunction,
  });
});

test("judges' alpha is Krippendorff's own for his worked example", () => {
  const units = [
    [1, 1, 1],
    [2, 2, 3, 2],
    [3, 3, 3, 3],
    [3, 3, 3, 3],
    [2, 2, 2, 2],
    [1, 2, 3, 4],
    [4, 4, 4, 4],
    [1, 1, 2, 1],
    [2, 2, 2, 2],
    [5, 5, 5],
    [1, 1],
    [3],
  ];
  expect(agreementOf(units).alpha).toBeCloseTo(0.849, 3);
  expect(
    agreementOf([
      [4, 4],
      [4, 4],
    ]),
  ).toMatchObject({ exact: 1, alpha: null });
});

test('a huge generated file does not crowd the fix out of what a judge reads', () => {
  const quoted = quoteDiff(filesOf({ 'a.lock': `${'x'.repeat(500_000)}\n`, ...wanted }));
  expect(quoted).toContain('+        return self.restart_count');
  expect(quoted).toContain('more characters are not shown');
  expect(quoted.length).toBeLessThan(121_000);
});

describe('rubric scores over a run', () => {
  const attempt = (id, level) => ({ case: id, rubric: { files: { level }, location: { level: 0 } } });

  test('weigh cases alike, however many attempts each has', () => {
    const means = rubricMeansOf([attempt('a', 4), attempt('a', 4), attempt('a', 4), attempt('b', 0)]);
    expect(means.files).toEqual({ value: 2, low: 0, high: 4 });
    expect(means.mechanism.value).toBeNull();
  });

  test('are compared on the cases that two variants share', () => {
    const shared = [...'abcdef'];
    const [pair] = rubricPairs([
      { id: 'before', attempts: [...shared, 'lone'].map((id) => attempt(id, 1)) },
      { id: 'after', attempts: shared.map((id) => attempt(id, 3)) },
    ]);
    expect(pair).toMatchObject({
      dimensions: { files: { value: 2 }, location: { value: 0 } },
      overall: { cases: 6, difference: { value: 1 }, pValue: expect.closeTo(2 / 64, 9) },
      finding: 'better',
    });
  });
});
