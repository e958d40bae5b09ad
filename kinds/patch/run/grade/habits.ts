/** Two habits of agents: adding where the reference reused, in code and in tests. */
import { listOf } from '../../../../domain/report/text.js';
import type { FileChange } from '../../schema/change-map.js';
import { type FileDiff, linesOf } from '../../schema/diff.js';
import { isTestFile } from '../../schema/file-roles.js';
import type { PatchFindings } from '../../schema/findings.js';

export interface TestWork {
  /** Files where existing tests are changed. */
  updated: string[];
  /** Files that gain tests. */
  added: string[];
}

const testDeclaration =
  /^\s*(?:(?:async )?def test|func (?:Test|Fuzz|Example)|(?:test|it)(?:\.\w+)?\s*\(|@Test\b|#\[(?:\w+::)?test\]|TEST(?:_[FP])?\()/;
const incidental =
  /^\s*(?:$|import\b|from \S+ import\b|use\b|#include\b|\/\/|# |(?:\w+ )?"[\w./-]+"\s*$)|\brequire\(/;

const helperOpening = /^(?:\S|\s*(?:@|(?:async )?(?:def|fn|function)\b|class\b|(?:private|static)\b))/;
const importedName = /^\s*\w+,$/;

export function testWorkOf(files: readonly FileDiff[]): TestWork {
  const declared = (file: FileDiff, sign: '+' | '-') =>
    linesOf(file, sign).filter((line) => testDeclaration.test(line));
  const adds = (file: FileDiff) => declared(file, '+').length > declared(file, '-').length;
  const updates = (file: FileDiff) => {
    const edited = [...linesOf(file, '-'), ...(adds(file) ? insideOldTests(file) : linesOf(file, '+'))];
    return file.oldPath !== undefined && edited.some((line) => !incidental.test(line));
  };
  const tests = files.filter(({ path }) => isTestFile(path));
  const rust = files.filter(({ path }) => path.endsWith('.rs') && !isTestFile(path));
  const changesAssertion = (file: FileDiff) =>
    linesOf(file, '-').some((line) => /^\s*assert_(?:eq|ne)!/.test(line));
  const paths = (chosen: FileDiff[]) => [...new Set(chosen.map(({ path }) => path))];
  return {
    updated: paths([...tests.filter(updates), ...rust.filter(changesAssertion)]),
    added: paths([...tests, ...rust].filter(adds)),
  };
}

/** Added lines that belong to no new test or helper, such as a row in an existing test's table. */
function insideOldTests({ patch }: FileDiff): string[] {
  const runs = patch.hunks.flatMap(({ lines }) => lines.join('\n').match(/(?:^\+.*\n?)+/gm) ?? []);
  return runs.flatMap((run) => {
    const lines = run.split('\n').map((line) => line.slice(1));
    if (lines.some((line) => testDeclaration.test(line))) return [];
    const telling = lines.filter((line) => !incidental.test(line) && !importedName.test(line));
    return helperOpening.test(telling[0] ?? '') ? [] : telling;
  });
}

export function testHabit(reference: TestWork, agent: TestWork): PatchFindings['flags'] {
  if (reference.updated.length === 0 || agent.updated.length > 0 || agent.added.length === 0) return [];
  const detail = `Adds tests to ${listOf(agent.added, 5)}, where the reference updates ${listOf(reference.updated, 5)}.`;
  return [{ flag: 'tests_added_not_updated', detail }];
}

export function abstractionHabit(
  reference: readonly FileChange[],
  agent: readonly FileChange[],
): PatchFindings['flags'] {
  const known = new Set(
    [...reference, ...agent].flatMap(({ baseLines }) => baseLines.join(' ').match(/\w+/g) ?? []),
  );
  const users = new Map<string, Set<FileChange>>();
  for (const change of agent) {
    for (const word of new Set(
      linesOf(change.diff, '+')
        .join(' ')
        .match(/[\w$]+/g),
    )) {
      users.set(word, (users.get(word) ?? new Set()).add(change));
    }
  }
  // A new file that the rest of the patch has no use for is a scratch script.
  const isUsed = (name: string, own: FileChange) =>
    own.diff.oldPath !== undefined || (users.get(name.split('.').at(-1) ?? '')?.size ?? 0) > 1;
  const fields = (changes: readonly FileChange[]) => newFields(changes, known);
  if (reference.some(({ introduced }) => introduced.length > 0) || fields(reference).length > 0) return [];
  const names = [
    ...agent.flatMap((change) => change.introduced.filter((name) => isUsed(name, change))),
    ...fields(agent.filter(({ diff }) => diff.oldPath !== undefined)),
  ];
  if (names.length === 0) return [];
  return [
    {
      flag: 'new_abstraction',
      detail: `Introduces ${listOf(names, 5)}, where the reference adds nothing new.`,
    },
  ];
}

/** An assignment to a member, and a key of an object or a typed member. Either may also use a field that exists. */
const fieldUses = [/\.(\w+) *=(?!=)/g, /(?:^|[{,]) *\t*(\w+)\??: /g];
/** Go declares every field in a struct, so there it is new whatever else has its name. */
const goField = /^\t(?!(?:return|break|continue|goto)\b)(\w+) +[\w*[\].]+(?: +`.*`)?(?: +\/\/.*)?$/g;

/** Outlines have no fields, so these are told from the text: names that added lines both declare and use as members. */
function newFields(changes: readonly FileChange[], known: ReadonlySet<string>): string[] {
  const names = (some: readonly FileChange[], sign: '+' | '-', pattern: RegExp) =>
    some
      .flatMap(({ diff }) => linesOf(diff, sign))
      .filter((line) => line.length < 500)
      .flatMap((line) => [...line.matchAll(pattern)].map((match) => match[1] ?? ''));
  const go = changes.filter(({ path }) => path.endsWith('.go'));
  const others = changes.filter(({ path }) => !path.endsWith('.go'));
  const realigned = names(go, '-', goField);
  const declared = [
    ...names(go, '+', goField).filter((name) => !realigned.includes(name)),
    ...fieldUses.flatMap((pattern) => names(others, '+', pattern)).filter((name) => !known.has(name)),
  ];
  const members = new Set(names(changes, '+', /\.(\w+)/g));
  return [...new Set(declared)].filter((name) => members.has(name));
}
