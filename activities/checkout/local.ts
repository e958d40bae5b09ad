import pMap from 'p-map';
import type { Services } from '../../adapters/services.js';
import type { CaseEntry, FrozenSuite } from '../../domain/runs/run.js';
import { localContext } from '../context.js';
import { kindOf } from '../kind.js';

/**
 * Stores what only the submitting machine has, such as a repository on its disk, so that workers
 * elsewhere find it there. A failure is left for the run's own checkout to meet and record.
 */
export async function checkoutLocal(
  services: Services,
  run: FrozenSuite,
  signal?: AbortSignal,
): Promise<void> {
  const context = localContext(services, run.suite, signal);
  const checkout = async (entry: CaseEntry) => {
    const [testCase, kind] = await Promise.all([services.runs.case(entry), kindOf(entry.kind)]);
    if (kind.isLocal?.(testCase)) await kind.checkout?.(testCase, context).catch(() => undefined);
  };
  await pMap(run.cases, checkout, { concurrency: 4, signal });
}
