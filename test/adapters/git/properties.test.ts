import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { applyPatch as applyHunks, createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch } from '../../../adapters/git/apply.js';
import { diffWorkspace } from '../../../adapters/git/diff.js';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import { openServices } from '../../../adapters/services.js';
import { mapChanges } from '../../../kinds/patch/schema/change-map.js';
import { parseDiff, touchedPaths } from '../../../kinds/patch/schema/diff.js';
import { folders } from '../sandbox/scene.js';

fc.configureGlobal({ seed: 20_260_101, numRuns: 300 });

type File = { kind: 'plain' | 'executable' | 'link'; content: string };
type Tree = Map<string, File>;

const folder = folders();
const joined = (unit: fc.Arbitrary<string>, maxLength: number, between = '') =>
  fc.array(unit, { minLength: 1, maxLength }).map((parts) => parts.join(between));

const part = joined(fc.constantFrom(...'ab -"\'\\\t\n\r*:#', 'é', '日', '😀', ' b', '.c'), 3);
// No name ends in a space: git 2.39 cannot apply its own binary diff in such a folder, and jsdiff trims such a file's.
const path = joined(part, 3, '/').filter((each) => !/ (\/|$)/.test(each));
/** Some read as a diff's own syntax once a sign is put before them. */
const line = fc.constantFrom(
  ...[
    'one',
    'two',
    'three',
    '',
    ' ',
    '\tx ',
    'é\u2028',
    'a\rb',
    '\f',
    '\ufeffx',
    '-',
    '- ',
    '-- a/x',
    '++ b/x',
  ],
  ...['@@ -1 +1 @@', 'diff --git a/x b/x', '\\ No newline at end of file', 'Binary files differ'],
);
const text = fc
  .tuple(fc.array(line, { maxLength: 12 }), fc.constantFrom('\n', '\r\n'), fc.boolean())
  .map(([lines, end, closed]) => lines.join(end) + (closed ? end : ''));
const file: fc.Arbitrary<File> = fc.oneof(
  { weight: 6, arbitrary: fc.record({ kind: fc.constantFrom('plain', 'executable'), content: text }) },
  fc.record({ kind: fc.constant('plain'), content: text.map((each) => `\0${each}`) }),
  fc.record({ kind: fc.constant('link'), content: path }),
);
const edit = fc.record({
  path,
  file,
  how: fc.constantFrom('keep', 'add', 'delete', 'replace', 'extend', 'move', 'move and extend', 'chmod'),
  otherPath: path,
  other: file,
});

/** A file displaces whatever is in its way, so files and folders trade places. */
function put(tree: Tree, path: string, file: File): void {
  for (const each of tree.keys())
    if (each.startsWith(`${path}/`) || path.startsWith(`${each}/`)) tree.delete(each);
  tree.set(path, file);
}

const trees = fc.array(edit, { minLength: 30, maxLength: 40 }).map((edits) => {
  const before: Tree = new Map();
  for (const { path, file, how } of edits) if (how !== 'add') put(before, path, file);
  const after = new Map(before);
  for (const { path, file, how, otherPath, other } of edits) {
    if (how === 'delete' || how.startsWith('move')) after.delete(path);
    if (how === 'add' || how === 'replace') put(after, path, other);
    if (how === 'chmod' && file.kind === 'plain') put(after, path, { ...file, kind: 'executable' });
    if (how === 'move') put(after, otherPath, file);
    if (how.endsWith('extend'))
      put(after, how === 'extend' ? path : otherPath, { ...file, content: `${file.content}x` });
  }
  return { before, after };
});

function write(dir: string, tree: Tree): string {
  for (const name of readdirSync(dir)) if (name !== '.git') rmSync(join(dir, name), { recursive: true });
  for (const [path, { kind, content }] of tree) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (kind === 'link') symlinkSync(content, join(dir, path));
    else writeFileSync(join(dir, path), content, { mode: kind === 'plain' ? 0o644 : 0o755 });
  }
  return dir;
}

function read(root: string, dir = root, tree: Tree = new Map()): Tree {
  for (const entry of readdirSync(dir, { withFileTypes: true }).filter(({ name }) => name !== '.git')) {
    const at = join(dir, entry.name);
    if (entry.isDirectory()) read(root, at, tree);
    else if (entry.isSymbolicLink())
      tree.set(relative(root, at), { kind: 'link', content: readlinkSync(at) });
    else {
      const kind = statSync(at).mode & 0o100 ? 'executable' : 'plain';
      tree.set(relative(root, at), { kind, content: readFileSync(at, 'utf8') });
    }
  }
  return tree;
}

test('a captured patch gives the edited tree, and parses to the files and lines that changed', async () => {
  const services = await openServices({ ...process.env, RETRIAL_HOME: folder() });
  const provider = await openSandboxProvider('none', services, { trusted: false });
  const holds = fc.asyncProperty(trees, async ({ before, after }) => {
    const snapshot = await snapshotOf(write(folder(), before), undefined, services);
    const [worked, fresh] = [
      await provider.start({ base: snapshot.dir }),
      await provider.start({ base: snapshot.dir }),
    ];
    write(worked.workdir, after);
    const { patch } = await diffWorkspace(worked, snapshot);
    const { applied, detail, files } = await applyPatch(fresh, snapshot, patch);
    expect(applied, detail).toBe('clean');
    const rebuilt = read(fresh.workdir);
    await Promise.all([worked.stop(), fresh.stop()]);

    const changed = [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => JSON.stringify(before.get(path)) !== JSON.stringify(after.get(path)))
      .sort();
    expect(files.toSorted()).toEqual(changed);
    expect(rebuilt).toEqual(after);

    const parsed = parseDiff(patch.toString());
    expect(touchedPaths(parsed).sort()).toEqual(changed);
    const textOf = (file?: File) => (file?.content ?? '').replaceAll('\r\n', '\n');
    for (const { path, oldPath, deleted, patch } of parsed) {
      const [from, to] = [textOf(before.get(oldPath ?? '')), deleted ? '' : textOf(after.get(path))];
      // A link's target may end in a bare CR, which a diff cannot tell from a line ending.
      if (!/\0|\r$/.test(from) && !/\0|\r$/.test(to)) expect(applyHunks(from, patch), path).toBe(to);
    }
  });
  await fc.assert(holds, { numRuns: 4, endOnFailure: true });
});

test('a change is placed in the functions that hold it, whatever the line endings and the stated line numbers', async () => {
  const body = fc.record({
    lines: fc.integer({ min: 1, max: 6 }),
    at: fc.nat(5),
    how: fc.constantFrom('keep', 'add', 'delete', 'replace'),
  });
  const outline = async (_: string, text: string) => {
    const lines = text.split('\n');
    return lines.flatMap((line, at) => {
      const name = /^def (\w+)/.exec(line)?.[1];
      return name
        ? [{ name, kind: 'function' as const, startLine: at + 1, endLine: lines.indexOf(`end ${name}`) + 1 }]
        : [];
    });
  };
  const functions = fc.array(body, { minLength: 1, maxLength: 8 });
  const holds = fc.asyncProperty(
    functions,
    fc.constantFrom('\n', '\r\n'),
    fc.boolean(),
    fc.nat(4),
    async (bodies, end, closed, slip) => {
      fc.pre(bodies.some(({ how }) => how !== 'keep'));
      const source = (edited: boolean) =>
        bodies
          .flatMap(({ lines, at, how }, f) => {
            const body = Array.from({ length: lines }, (_, line) => `step ${f}.${line}`);
            if (edited && how !== 'keep')
              body.splice(at % lines, how === 'add' ? 0 : 1, ...(how === 'delete' ? [] : [`new ${f}`]));
            return [`def f${f}`, ...body, `end f${f}`];
          })
          .join(end) + (closed ? end : '');
      const diff = createTwoFilesPatch('a/x', 'b/x', source(false), source(true)).replace(
        /^@@ -(\d+)/gm,
        (_, start) => `@@ -${Number(start) + slip}`,
      );
      const [change] = await mapChanges(parseDiff(diff), { read: async () => source(false), outline });
      expect(change?.introduced).toEqual([]);
      expect(change?.places.map(({ definition }) => definition?.name)).toEqual(
        bodies.flatMap(({ how }, f) => (how === 'keep' ? [] : `f${f}`)),
      );
      for (const { definition, lines } of change?.places ?? []) {
        for (const line of lines)
          expect(line >= Number(definition?.startLine) && line < Number(definition?.endLine)).toBe(true);
      }
    },
  );
  await fc.assert(holds);
});
