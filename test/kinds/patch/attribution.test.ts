import { describe, expect, test } from 'vitest';
import { outline } from '../../../adapters/search/outline.js';
import { symbolsInHunks } from '../../../kinds/patch/load/issue-quality.js';
import { causeOf, funnelOf } from '../../../kinds/patch/run/grade/funnel.js';
import { abstractionHabit, testWorkOf } from '../../../kinds/patch/run/grade/habits.js';
import { filesScore, locationScore } from '../../../kinds/patch/run/grade/rubric/overlap.js';
import { mapChanges, placeNames } from '../../../kinds/patch/schema/change-map.js';
import { parseDiff } from '../../../kinds/patch/schema/diff.js';
import { diffOf } from './diffs.js';

const base = {
  'pod/wait.py': `import time\n${'\n'.repeat(8)}LONGEST_WAIT = 10\n\n\ndef wait():\n    time.sleep(LONGEST_WAIT)\n`,
  'status.go':
    'package pod\n\ntype Status struct {\n\tID string\n}\n\nfunc key(s Status, m Meta) int {\n\tlog(m.Attempt)\n\treturn 0\n}\n',
  'status_test.go':
    'package pod\n\nfunc TestKey(t *testing.T) {\n\tcases := []row{\n\t\t{id: "a"},\n\t}\n\trun(cases)\n}\n',
  'lib.rs':
    'fn key() -> u8 {\n    0\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn orders() {\n        assert_eq!(key(), 7);\n    }\n}\n',
};
const edit = (path, ...edits) =>
  parseDiff(diffOf(base, { [path]: edits.reduce((text, [old, now]) => text.replace(old, now), base[path]) }));
const mapped = (files, reference?) =>
  mapChanges(files, { read: async (path) => base[path], outline }, reference);

describe('a reference that changes only a constant', () => {
  const [constant, body] = [
    ['= 10', '= 20'],
    ['time.sleep', 'os.sleep'],
  ];
  const wanted = () => mapped(edit('pod/wait.py', constant));

  test.each([
    ['the constant and a function', constant, 3],
    ['an import and a function', ['import time', 'import os'], 0],
  ])('against a patch to %s', async (_, top, level) => {
    const reference = await wanted();
    expect(locationScore(reference, await mapped(edit('pod/wait.py', top, body), reference)).level).toBe(
      level,
    );
  });

  const sight = (how, lines) => ({ output: '', seen: [{ path: 'pod/wait.py', how, lines }] });
  test.each([
    ['another part of the file', sight('read', [1, 3]), 'retrieval'],
    ["a search's chunk that holds it", sight('surfaced', [1, 11]), 'reasoning'],
    ['the file by a glob', { input: { command: 'cat pod/*.py' }, output: base['pod/wait.py'] }, 'reasoning'],
  ])('and an agent that was shown %s', async (_, result, cause) => {
    expect(causeOf(funnelOf(await wanted(), [], [{ type: 'tool_result', ...result }] as never))).toBe(cause);
  });

  test('counts a file once, however many commits change it', async () => {
    const [once, other] = [await wanted(), await mapped(edit('lib.rs', ['0', '1']))];
    expect(filesScore([...once, ...once, ...once, ...other], once).level).toBe(2);
  });
});

test("a search's chunk reads a file as a part of it does, and leaves the other functions unseen", async () => {
  const hit = {
    type: 'tool_result',
    output: '',
    seen: [{ path: 'status.go', how: 'surfaced', lines: [3, 5] }],
  };
  const funnel = funnelOf(await mapped(edit('status.go', ['return 0', 'return 1'])), [], [hit] as never);
  expect(funnel.map(({ step }) => step)).toEqual(['read', 'unseen']);
});

describe('in Go', () => {
  const flags = async (...edits) =>
    abstractionHabit(
      await mapped(edit('status.go', ['return 0', 'return m.RestartCount'])),
      await mapped(edit('status.go', ...edits)),
    );

  test('a new field is flagged even where another type has one of its name', async () => {
    expect(
      await flags(
        ['\tID string', '\tID      string\n\tAttempt int // from 0'],
        ['return 0', 'return s.Attempt + len(s.ID)'],
      ),
    ).toMatchObject([{ detail: expect.stringContaining('Introduces Attempt,') }]);
  });

  test("setting another file's field is not", async () => {
    expect(await flags(['return 0', 'm.Created = 1\n\treturn m.Created'])).toEqual([]);
  });

  test('a row in an old table is an update, also beside a new test, and a new helper is not', () => {
    const added = [/$/, '\nfunc TestNew(t *testing.T) {\n\tcheck(2)\n}\n'];
    const updated = (other) => testWorkOf(edit('status_test.go', added, other)).updated;
    expect(updated(['"a"},\n', '"a"},\n\t\t{id: "b"},\n'])).toEqual(['status_test.go']);
    expect(updated(['pod\n', 'pod\n\nfunc check(n int) {\n\tprint(n)\n}\n'])).toEqual([]);
  });
});

test("a Rust file's own tests are test work, and no place of the fix", async () => {
  const tests = [
    ['7', '1'],
    ['mod tests {\n', 'mod tests {\n    #[test]\n    fn more() {}\n'],
  ];
  const files = edit('lib.rs', ['0', '1'], ...tests);
  const changes = await mapped(files);
  expect([placeNames(changes), changes[0].introduced]).toEqual([['lib.rs: key'], []]);
  expect(testWorkOf(files)).toEqual({ updated: ['lib.rs'], added: ['lib.rs'] });
  expect(await mapped(edit('lib.rs', ...tests), changes)).toEqual([]);
  expect(await mapped(edit('lib.rs', ...tests))).toHaveLength(1);
});

test('with no base, hunks name what holds a change, and not a neighbour or a test', () => {
  const diff = `--- a/status.go
+++ b/status.go
@@ -3,1 +3,2 @@ type Status struct {
 \tID string
+\tAttempt int
@@ -9,4 +10,4 @@ func before() {
 }
 
 func (s *Status) sortKey() int {
-\treturn 0
+\treturn 1
--- a/status_test.go
+++ b/status_test.go
@@ -3,1 +3,1 @@ func TestKey(t *testing.T) {
-\trun(0)
+\trun(1)
`;
  expect(new Set(symbolsInHunks(diff, ['status.go']))).toEqual(new Set(['Status', 'sortKey']));
});
