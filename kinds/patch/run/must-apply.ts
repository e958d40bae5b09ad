import type { Fit } from '../../../adapters/git/fit-patch.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { oneLine } from '../../../domain/report/text.js';

/** For the case's own diffs. When one is missing or does not apply, the agent is not to blame. */
export function mustApply(what: string, fit: Fit | undefined): void {
  if (!fit) throw new Fault('permanent', `${what} is missing from the case`);
  if (!fit.applied) {
    throw new Fault('permanent', `${what} does not apply to the base: ${oneLine(fit.detail, 300)}`);
  }
}
