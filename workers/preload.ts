import { agentFor } from '../activities/attempt/agents/registry.js';
import { kindOf } from '../activities/kind.js';
import { sdkModel } from '../adapters/models/language-model.js';
import type { RunRecord } from '../domain/runs/run.js';

/** Loads the code of a run's kinds, agents and providers, for which its first attempts would otherwise wait. */
export async function preload({ cases, suite }: RunRecord): Promise<void> {
  const kinds = await Promise.all([...new Set(cases.map(({ kind }) => kind))].map(kindOf));
  await Promise.allSettled([
    ...kinds.flatMap((kind) => suite.variants.map((variant) => agentFor(variant, kind))),
    ...Object.values(suite.models).map(sdkModel),
  ]);
}
