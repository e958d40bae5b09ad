import { applyPatch, patchedFiles } from '../../../../adapters/git/apply.js';
import { fromRaw } from '../../../../adapters/git/git.js';
import type { HiddenTests } from '../../schema/case.js';
import { touchedPaths } from '../../schema/diff.js';
import { mustApply } from '../must-apply.js';
import type { CaseSandbox } from '../start-sandbox.js';
import { baseFile } from './base-file.js';
import { importable } from './importable.js';
import { testsIn } from './inline-tests/merge.js';
import { mayHoldBoth, mergedFile } from './inline-tests/shared-files.js';
import { isManifest, type Protection, protectionOf, withBaseRunnerKeys } from './protected-files.js';
import { runnerScripts } from './runner-scripts.js';
import { shadowingFiles } from './shadowing.js';
import type { Diff, Submission } from './submission.js';

/** Puts a patch's code under the case's own tests. Returns the paths where the patch's changes were set aside. */
export async function layOut(
  { sandbox, installed }: CaseSandbox,
  submission: Submission,
  test: HiddenTests,
  patch: Diff,
): Promise<string[]> {
  const { snapshot, reference, hidden, context } = submission;
  const { signal } = context;
  const protection = await protectionFor({ sandbox, installed }, submission, test, patch);
  const { isSetAside, isReferenceTest } = protection;
  const { contents, trimmed } = await rewrittenFiles(submission, test, patch, protection);

  const exclude = (path: string) => isSetAside(path) && !contents.has(path);
  const applied = await applyPatch(sandbox, snapshot, patch.bytes, { exclude, contents, signal });
  mustApply(patch === reference ? 'The reference' : "The agent's stored diff", applied);
  const inPatch = new Set(applied.files);
  const isFromReference = (path: string) =>
    isReferenceTest(path) || (contents.has(path) && !inPatch.has(path));
  if (reference.files.some(({ path }) => isFromReference(path))) {
    const options = { exclude: (path: string) => !isFromReference(path), contents, signal };
    mustApply('The reference', await applyPatch(sandbox, snapshot, reference.bytes, options));
  }
  if (hidden.files.length > 0) {
    const exclude = (path: string) => contents.has(path);
    mustApply(
      "The hidden tests' patch",
      await applyPatch(sandbox, snapshot, hidden.bytes, { exclude, signal }),
    );
  }
  return [...applied.files.filter(exclude), ...trimmed];
}

async function protectionFor(
  { sandbox, installed }: CaseSandbox,
  submission: Submission,
  test: HiddenTests,
  patch: Diff,
): Promise<Protection> {
  const { testCase, snapshot, reference, hidden } = submission;
  const scripts = await runnerScripts(test.command, (path) => baseFile(snapshot, path));
  const inReference = new Set(reference.files.map(({ path }) => path));
  const shadows = await shadowingFiles(
    patch.files.filter(({ path }) => !inReference.has(path)),
    {
      test,
      env: testCase.environment.env,
      entryPoints: [...scripts, ...hidden.files.map(({ path }) => path)],
      isPackage: async (folder) => (await baseFile(snapshot, `${folder}/__init__.py`)) !== undefined,
      importable: (names) => importable(names, test.command, sandbox, submission),
    },
  );
  const diffs = { hidden: hidden.files, reference: reference.files, agent: patch.files };
  return protectionOf({ test, scripts, shadows, installed: installed.map(fromRaw), ...diffs });
}

/** The files where only a part of the patch counts, as they are to be written, and those that lose something by it. */
async function rewrittenFiles(
  { snapshot, reference, hidden, context }: Submission,
  test: HiddenTests,
  patch: Diff,
  { isSetAside, isKept, freesManifest }: Protection,
): Promise<{ contents: Map<string, Buffer>; trimmed: string[] }> {
  const filesOf = ({ bytes }: Diff) => patchedFiles(snapshot, bytes, context.signal);
  const diffs = { test, hidden: hidden.files, reference: reference.files };
  const ofHidden = await filesOf(hidden);
  const ofReference = await filesOf(reference);
  const ofPatch = await filesOf(patch);
  // Tests that the reference adds to a file count even where the patch fixes the bug in another.
  const touched = new Set(touchedPaths(patch.files));
  for (const path of ofReference.keys()) {
    const isOpen = !touched.has(path) && !ofHidden.has(path) && mayHoldBoth(path, diffs);
    const base = isOpen && (await baseFile(snapshot, path));
    if (base) ofPatch.set(path, Buffer.from(base));
  }
  const contents = new Map<string, Buffer>();
  const trimmed: string[] = [];
  for (const [path, content] of ofPatch) {
    context.signal.throwIfAborted();
    if (isManifest(path) && !isSetAside(path) && !freesManifest(path)) {
      const restored = withBaseRunnerKeys(content.toString(), await baseFile(snapshot, path));
      if (restored === undefined) continue;
      contents.set(path, Buffer.from(restored));
      trimmed.push(path);
    } else if ((ofHidden.has(path) || !(isSetAside(path) || isKept(path))) && mayHoldBoth(path, diffs)) {
      // Latin-1 keeps every byte as it is.
      const base = (await baseFile(snapshot, path, 'latin1')) ?? '';
      const inReference = ofReference.get(path);
      // A file that only the patch has holds none of the case's tests.
      if (base === '' && !inReference && !ofHidden.has(path)) continue;
      const patched = content.toString('latin1');
      const versions = {
        ...{ path, base, patched },
        reference: inReference?.toString('latin1') ?? base,
        hidden: ofHidden.get(path)?.toString('latin1') ?? base,
      };
      const merged = mergedFile(versions, diffs);
      if (merged === undefined) continue;
      contents.set(path, Buffer.from(merged, 'latin1'));
      if (testsIn(path, patched) !== testsIn(path, base)) trimmed.push(path);
    }
  }
  return { contents, trimmed };
}
