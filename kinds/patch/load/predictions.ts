import pMap from 'p-map';
import { z } from 'zod';
import { storeConcurrency } from '../../../adapters/store/records.js';
import type { Entry, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { plural } from '../../../domain/report/text.js';
import { predictionsPath } from '../schema/predictions.js';
import { prediction } from './swe-bench.js';

/** The other shape of a predictions file: one object, keyed by instance. */
const keyedPredictions = z.record(z.string(), prediction.partial({ instance_id: true }));

/** Stores, for each variant that replays predictions, those of the chosen cases. */
export async function freezePredictions(ids: string[], context: LoadContext): Promise<void> {
  const { blobs } = context.services;
  for (const [at, variant] of context.suite.variants.entries()) {
    const path = predictionsPath(variant);
    if (path === undefined) continue;
    const field = ['variants', at, 'agent', 'predictions'];
    const entries = await context.suiteEntry.readEntries(field, path);
    if (!entries) continue;
    const patches = patchesIn(entries);
    const chosen = ids.filter((instance) => patches.has(instance));
    if (chosen.length < ids.length) {
      const absent = plural(ids.length - chosen.length, 'case');
      context.caveat(
        `${variant.id} has no prediction for ${absent} of ${ids.length}. Each counts as an empty patch.`,
      );
    }
    const freeze = async (id: string) => [id, await blobs.put(patches.get(id) ?? '')];
    variant.files[path] = await blobs.putJson(await pMap(chosen, freeze, { concurrency: storeConcurrency }));
  }
}

function patchesIn(entries: Entry[]): Map<string, string> {
  const patches = new Map<string, string>();
  for (const entry of entries) {
    for (const { instance_id: id, model_patch } of predictionsIn(entry)) {
      const patch = model_patch ?? '';
      if ((patches.get(id) ?? patch) !== patch) {
        entry.problem(
          ['instance_id'],
          `${id} already has a different prediction`,
          'Keep one for each instance.',
        );
      }
      patches.set(id, patch);
    }
  }
  return patches;
}

function predictionsIn(entry: Entry): z.infer<typeof prediction>[] {
  const isKeyed = Object.values(entry.value).every((value) => typeof value === 'object' && value !== null);
  if (!isKeyed) return [entry.parse(prediction) ?? []].flat();
  return Object.entries(entry.parse(keyedPredictions) ?? {}).map(([key, row]) => ({
    instance_id: key,
    ...row,
  }));
}
