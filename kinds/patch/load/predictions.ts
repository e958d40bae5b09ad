import pMap from 'p-map';
import { z } from 'zod';
import { storeConcurrency } from '../../../adapters/store/records.js';
import type { Entry, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { plural } from '../../../domain/report/text.js';
import { id } from '../../../domain/suite/fields.js';
import { predictionsPath } from '../schema/predictions.js';
import { pullRequestColumns, pullRequestId } from './datasets/multi-swe-bench.js';

const patchText = z.string().nullable();

/** SWE-bench's form, which SWE-bench Live and SWE-smith use too. */
const prediction = z.object({ instance_id: id, model_patch: patchText });

/** SWE-bench Pro's. Its `prefix` tells it from a dataset's row, whose `patch` is no prediction. */
const proPrediction = z
  .object({ instance_id: id, patch: patchText })
  .transform(({ instance_id, patch }) => ({ instance_id, model_patch: patch }));

const multiSwePrediction = pullRequestColumns
  .extend({ fix_patch: patchText })
  .transform((row) => ({ instance_id: pullRequestId(row), model_patch: row.fix_patch }));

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
  if (!isKeyed) {
    // An empty cell of a table is a null patch, not a missing one.
    const row = Object.fromEntries(Object.entries(entry.value).map(([key, value]) => [key, value ?? null]));
    return [entry.with(row).parse(formOf(row)) ?? []].flat();
  }
  return Object.entries(entry.parse(keyedPredictions) ?? {}).map(([key, row]) => ({
    instance_id: key,
    ...row,
  }));
}

function formOf(row: Record<string, unknown>): z.ZodType<z.infer<typeof prediction>> {
  if ('model_patch' in row) return prediction;
  if ('fix_patch' in row) return multiSwePrediction;
  return 'prefix' in row ? proPrediction : prediction;
}
