import type { StepContext } from '../../../activities/context.js';
import { checkPatch } from '../../../adapters/git/apply.js';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { listOf, oneLine } from '../../../domain/report/text.js';
import type { PatchCase } from '../schema/case.js';

/** What keeps a case from telling a right patch from a wrong one, as far as can be seen without its tests. */
export async function inspectCase(task: PatchCase, { services }: StepContext): Promise<string[]> {
  const { test, reference } = task;
  const problems: string[] = [];
  if (!test && !reference) problems.push('it has no tests, and no reference for a judge to go by');
  if (test && !test.failToPass?.length && (test.failToPass || test.passToPass?.length)) {
    problems.push('failToPass is empty, so no test has to be fixed');
  }
  const inBoth = test?.failToPass?.filter((id) => test.passToPass?.includes(id)) ?? [];
  if (inBoth.length > 0) problems.push(`both failToPass and passToPass list ${listOf(inBoth, 5)}`);

  const snapshot = await openSnapshot(task.snapshot, services);
  for (const [name, blob] of Object.entries({ 'the reference': reference, 'test.patch': test?.patch })) {
    const fit = blob && (await checkPatch(snapshot, await services.blobs.get(blob)));
    if (fit && !fit.applied) problems.push(`${name} does not apply: ${oneLine(fit.detail, 200)}`);
  }
  return problems;
}
