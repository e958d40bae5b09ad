import type { RunRecord } from '../../domain/runs/run.js';
import { kindOf } from '../kinds/registry.js';
import { agentFor } from './agents/registry.js';

/** Loads the code that a run's first attempts would wait for. What fails here fails again in its attempt. */
export async function loadAgents({ cases, suite }: RunRecord): Promise<void> {
  const names = [...new Set(cases.map(({ kind }) => kind))];
  await Promise.allSettled(
    names.flatMap((name) => suite.variants.map(async (variant) => agentFor(variant, await kindOf(name)))),
  );
}
