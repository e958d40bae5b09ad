/** Which files hold both a fix and tests, and whose tests count there. */
import type { HiddenTests } from '../../../schema/case.js';
import { type FileDiff, linesOf } from '../../../schema/diff.js';
import { isTestFile } from '../../../schema/file-roles.js';
import { testsIn, type Versions, withTestsOf } from './merge.js';

export interface CaseDiffs {
  test: HiddenTests;
  hidden: readonly FileDiff[];
  reference: readonly FileDiff[];
}

/** Rust's sources, and any other source where the reference changes more than the hidden tests do. */
export function mayHoldBoth(path: string, diffs: CaseDiffs): boolean {
  return !isTestFile(path) && (path.endsWith('.rs') || holdsFixAndHidden(path, diffs));
}

function holdsFixAndHidden(path: string, { hidden, reference }: CaseDiffs): boolean {
  const changes = (diff: readonly FileDiff[]) =>
    diff.flatMap((file) => (file.path === path ? [...linesOf(file, '+'), ...linesOf(file, '-')] : []));
  const ofTests = new Set(changes(hidden));
  return ofTests.size > 0 && changes(reference).some((line) => !ofTests.has(line));
}

/** The file as the tests should see it. Undefined where it is to be taken whole, from one side or the other. */
export function mergedFile(versions: Versions, diffs: CaseDiffs): string | undefined {
  const { path, base, patched, reference, hidden } = versions;
  const [inBase, inReference] = [testsIn(path, base), testsIn(path, reference)];
  if (hidden !== base) {
    const inHidden = testsIn(path, hidden);
    // A Rust file with test functions at its top is a module of tests, helpers and all.
    const isOnlyTests = /^#\[(?:\w+::)*test\b/m.test(hidden);
    if (isOnlyTests && !holdsFixAndHidden(path, diffs)) return undefined;
    return withTestsOf(inHidden === inBase ? reference : hidden, versions);
  }
  if (inReference !== inBase && !areGraded(inReference, inBase, diffs)) return undefined;
  return testsIn(path, patched) === inReference ? undefined : withTestsOf(reference, versions);
}

/** The reference's own new tests may call helpers that only it has, so they are used only where the case relies on them. */
function areGraded(inReference: string, inBase: string, { test, hidden }: CaseDiffs): boolean {
  const names = [...(test.failToPass ?? []), ...(test.passToPass ?? [])].map((id) => /\w+$/.exec(id)?.[0]);
  const isNew = (name?: string) => inReference.includes(`fn ${name}(`) && !inBase.includes(`fn ${name}(`);
  return hidden.length === 0 || names.some(isNew);
}
