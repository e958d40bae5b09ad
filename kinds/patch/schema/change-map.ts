/** Where a diff changes the base, in terms of its functions and types. */
import { applyPatch, type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Definition } from '../../../domain/search/definition.js';
import type { FileDiff } from './diff.js';
import { inlineTestsFrom, isProse, isTestFile } from './file-roles.js';

export interface CodeReader {
  /** A file as the base has it. Undefined when it is absent, or not text. */
  read(path: string): Promise<string | undefined>;
  outline(path: string, text: string): Promise<Definition[]>;
}

export interface Place {
  /** The innermost function or type of the base that holds the change. Undefined at the top level. */
  definition?: Definition;
  /** The base's lines that are changed, or that new ones follow. */
  lines: number[];
}

export interface FileChange {
  /** As the base has it, unless the file is new. */
  path: string;
  diff: FileDiff;
  /** Empty for a new file. */
  baseLines: string[];
  places: Place[];
  /** The functions and types that it adds. */
  introduced: string[];
  /** Whether all that changes is the tests that the file itself holds. */
  onlyTests: boolean;
}

/** Lines of the top level that are this close are one place. */
const nearLines = 3;

/** An agent's diff is mapped against the reference's changes, which say where the top level matters. */
export async function mapChanges(
  files: readonly FileDiff[],
  code: CodeReader,
  reference?: readonly FileChange[],
): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (const file of files) {
    const change = await mapChange(file, code);
    const theirs = reference?.find(({ path }) => path === change.path);
    // Changes at the top level are ignored when the file also has changes inside functions: they are mostly
    // imports and helpers for those.
    const inside = change.places.filter(({ definition }) => definition);
    changes.push(
      inside.length === 0 || sharesTopLevel(change, theirs) ? change : { ...change, places: inside },
    );
  }
  const hasFix = (reference ?? changes).some(({ onlyTests }) => !onlyTests);
  return changes.filter(({ onlyTests }) => !(onlyTests && hasFix));
}

function sharesTopLevel(change: FileChange, theirs: FileChange | undefined): boolean {
  const [own, wanted] = [change, theirs].map((each) => each?.places.find(({ definition }) => !definition));
  if (!own || !wanted) return false;
  const bothIntroduce = [change, theirs].every((each) => each?.introduced.length);
  return bothIntroduce || own.lines.some((a) => wanted.lines.some((b) => Math.abs(a - b) <= nearLines));
}

/** The fix in a diff: not its tests or its prose, unless the reference has nothing else. */
export function fixOf(files: readonly FileDiff[], reference: readonly FileDiff[]): FileDiff[] {
  const isCode = ({ path }: FileDiff) => !isTestFile(path) && !isProse(path);
  const exceptions = reference.some(isCode) ? [] : reference.map(({ path }) => path);
  return files.filter((file) => isCode(file) || exceptions.includes(file.path));
}

async function mapChange(diff: FileDiff, code: CodeReader): Promise<FileChange> {
  const path = diff.oldPath ?? diff.path;
  const before = ((diff.oldPath && (await code.read(diff.oldPath))) ?? '').replaceAll('\r\n', '\n');
  const after = applyPatch(before, diff.patch, { fuzzFactor: 2 });
  // A diff's own line numbers may be off, and still apply.
  const exact =
    after === false ? undefined : structuredPatch('', '', before, after, '', '', { maxEditLength: 2000 });
  const [old, changed] = [
    await code.outline(path, before),
    after ? await code.outline(diff.path, after) : [],
  ];
  const named = (name: string) => old.find((definition) => definition.name === name);
  const places = new Map<string | undefined, Place>();
  const [oldTests, newTests] = [inlineTestsFrom(path, before), inlineTestsFrom(diff.path, after || '')];
  const edits = [...editsIn((exact ?? diff.patch).hunks)];
  const fixing = edits.filter(({ sign, oldLine, newLine }) =>
    sign === '+' ? newLine < newTests : oldLine < oldTests,
  );
  const onlyTests = edits.length > 0 && fixing.length === 0;
  for (const { sign, oldLine, newLine } of onlyTests ? edits : fixing) {
    const holders = sign === '+' && after ? holding(changed, newLine) : holding(old, oldLine);
    const name = holders.findLast((holder) => named(holder.name))?.name;
    const definition = holding(old, oldLine).find((holder) => holder.name === name) ?? named(name ?? '');
    const place = places.get(name) ?? { definition, lines: [] };
    if (place.lines.at(-1) !== oldLine) place.lines.push(oldLine);
    places.set(name, place);
  }
  const defined = changed.filter(({ startLine }) => startLine < newTests).map(({ name }) => name);
  return {
    path,
    diff,
    baseLines: before === '' ? [] : before.split('\n'),
    places: places.size > 0 ? [...places.values()] : [{ lines: [] }],
    introduced: [...new Set(defined)].filter((name) => !named(name)),
    onlyTests,
  };
}

function holding(definitions: Definition[], line: number): Definition[] {
  return definitions.filter(({ startLine, endLine }) => startLine <= line && line <= endLine);
}

/** The lines that hunks add or remove, blank ones aside. An added line's `oldLine` is the one that it follows. */
function* editsIn(
  hunks: StructuredPatchHunk[],
): Iterable<{ sign: string; oldLine: number; newLine: number }> {
  for (const hunk of hunks) {
    let [oldLine, newLine] = [hunk.oldStart - 1, hunk.newStart - 1];
    for (const line of hunk.lines) {
      const sign = line[0] ?? ' ';
      if (sign === '\\') continue;
      if (sign !== '+') oldLine++;
      if (sign !== '-') newLine++;
      if ('+-'.includes(sign) && line.slice(1).trim() !== '') yield { sign, oldLine, newLine };
    }
  }
}

/** `path: Class.method`, or the path alone for the top level. */
export function placeNames(changes: readonly FileChange[]): string[] {
  return changes.flatMap(({ path, places }) =>
    places.map(({ definition }) => (definition ? `${path}: ${definition.name}` : path)),
  );
}
