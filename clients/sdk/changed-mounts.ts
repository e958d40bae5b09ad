import pMap from 'p-map';
import { caseMounts, variantMounts } from '../../adapters/reruns/hash-mounts.js';
import type { Services } from '../../adapters/services.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import type { Rerun } from '../../domain/reruns/plan-rerun.js';
import type { FrozenSuite } from '../../domain/runs/run.js';

/** Whether an attempt would now be shown a mount with other content than in the parent. */
export async function changedMounts(
  services: Services,
  parent: FrozenSuite,
  target: FrozenSuite,
): Promise<Rerun['isRemounted']> {
  // A parent with no hashes says nothing of what its mounts held.
  if (!parent.mounts || !target.mounts) return () => false;
  const contentOf = ({ mounts }: FrozenSuite, paths: string[]) => paths.map((path) => mounts?.[path]).join();
  const ofVariants = (frozen: FrozenSuite) =>
    new Map(
      frozen.suite.variants.map((each) => [each.id, contentOf(frozen, variantMounts(frozen.suite, each))]),
    );
  const [before, after] = [ofVariants(parent), ofVariants(target)];
  const changedIn = async (entry: FrozenSuite['cases'][number]) => {
    const paths = await caseMounts(services, entry);
    return contentOf(parent, paths) === contentOf(target, paths) ? [] : [entry.id];
  };
  const cases = new Set((await pMap(target.cases, changedIn, { concurrency: storeConcurrency })).flat());
  return (cell) => cases.has(cell.case) || before.get(cell.variant) !== after.get(cell.variant);
}
