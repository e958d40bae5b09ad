import { applyPatch } from '../../../../adapters/git/apply.js';
import type { Workspace } from '../../../../adapters/sandbox/sandbox.js';
import type { HiddenTests } from '../../../../domain/patch/case.js';
import { isManifest, protectionOf, withBaseRunnerKeys } from '../../../../domain/patch/protected-files.js';
import { runnerScripts } from '../../../../domain/patch/runner-scripts.js';
import { mustApply } from '../must-apply.js';
import { readInside, writeInside } from '../tools/edit.js';
import { baseFile } from './base-file.js';
import type { Diff, Submission } from './submission.js';

/** Puts a patch's code under the case's own tests. Returns the paths where the patch's changes were set aside. */
export async function layOut(
  workspace: Workspace,
  { task, snapshot, reference, hidden, context }: Submission,
  test: HiddenTests,
  patch: Diff,
): Promise<string[]> {
  const { isSetAside, isReferenceTest, freesManifest } = protectionOf({
    test,
    issue: task.issue,
    scripts: await runnerScripts(test.command, (path) => baseFile(snapshot, path)),
    hidden: hidden.files,
    reference: reference.files,
    agent: patch.files,
  });
  const applied = await applyPatch(workspace, snapshot, patch.bytes, { exclude: isSetAside });
  mustApply(patch === reference ? 'The reference' : "The agent's stored diff", applied);
  const setAside = applied.files.filter(isSetAside);

  for (const path of applied.files.filter(
    (path) => isManifest(path) && !isSetAside(path) && !freesManifest(path),
  )) {
    const { stdout } = await readInside(workspace, path, context.signal);
    const restored = withBaseRunnerKeys(
      Buffer.from(stdout, 'base64').toString(),
      await baseFile(snapshot, path),
    );
    if (restored === undefined) continue;
    await writeInside(workspace, path, Buffer.from(restored), context.signal);
    setAside.push(path);
  }

  if (reference.files.some(({ path }) => isReferenceTest(path))) {
    const exclude = (path: string) => !isReferenceTest(path);
    mustApply('The reference', await applyPatch(workspace, snapshot, reference.bytes, { exclude }));
  }
  if (hidden.files.length > 0) {
    mustApply("The hidden tests' patch", await applyPatch(workspace, snapshot, hidden.bytes));
  }
  return setAside;
}
