/** Two habits of agents: adding where the reference reused, in code and in tests. */
import { listOf } from '../report/text.js';
import type { FileChange } from './change-map.js';
import { type FileDiff, linesOf } from './diff.js';
import { isTestFile } from './file-roles.js';
import type { PatchFindings } from './findings.js';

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

export function testWorkOf(files: readonly FileDiff[]): TestWork {
  const tests = files.filter(({ path }) => isTestFile(path));
  const declared = (file: FileDiff, sign: '+' | '-') =>
    linesOf(file, sign).filter((line) => testDeclaration.test(line));
  const adds = (file: FileDiff) => declared(file, '+').length > declared(file, '-').length;
  const updates = (file: FileDiff) => {
    const edited = [...linesOf(file, '-'), ...(adds(file) ? [] : linesOf(file, '+'))];
    return file.oldPath !== undefined && edited.some((line) => !incidental.test(line));
  };
  const paths = (chosen: FileDiff[]) => chosen.map(({ path }) => path);
  return { updated: paths(tests.filter(updates)), added: paths(tests.filter(adds)) };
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
  // A new file that the rest of the patch has no use for is a scratch script.
  const isUsed = (name: string, own: FileChange) =>
    own.diff.oldPath !== undefined ||
    agent.some((other) => other !== own && linesOf(other.diff, '+').some((line) => line.includes(name)));
  const fields = (changes: readonly FileChange[]) => newFields(changes).filter((name) => !known.has(name));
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

/** An assignment to a member, a key of an object or a typed member, and a field of a Go struct. */
const fieldDeclarations = [
  /\.(\w+) *=(?!=)/g,
  /(?:^|[{,]) *\t*(\w+)\??: /g,
  /^\s+([A-Z]\w*) +[\w*[\].]+(?: +`.*`)?$/g,
];

/** Outlines have no fields, so these are told from the text: names that added lines both declare and use as members. */
function newFields(changes: readonly FileChange[]): string[] {
  const added = changes.flatMap(({ diff }) => linesOf(diff, '+')).filter((line) => line.length < 500);
  const names = (pattern: RegExp) =>
    added.flatMap((line) => [...line.matchAll(pattern)].map((match) => match[1] ?? ''));
  const members = new Set(names(/\.(\w+)/g));
  return [...new Set(fieldDeclarations.flatMap(names))].filter((name) => members.has(name));
}
