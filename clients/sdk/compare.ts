import { z } from 'zod';
import { openServices, type Services } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import { type Contender, compareVariants, weigh } from '../../domain/report/comparison.js';
import { compareWithGate, type GatedComparison } from '../../domain/report/gate.js';
import { type GateRules, gateRules, scoreGateRules } from '../../domain/report/gate-rules.js';
import { onScore } from '../../domain/report/score-comparison.js';
import { type Selection, selectWhere } from '../../domain/report/selection.js';
import { checked } from './checked.js';
import { readRun } from './read-run.js';

export interface CompareOptions {
  /** Also decide whether the candidate may replace the baseline. `{}` takes the default rules, or those it ran under. */
  gate?: Partial<GateRules>;
  /** Compare this named score in place of passes. The gate's margin is then in its units. */
  score?: string;
  /** Compare only on the cases that have these labels' values. */
  where?: Record<string, string>;
  env?: Env;
}

/** Each side is `RUN:VARIANT`, or just `RUN` where the run has one variant. */
export async function compare(
  baseline: string,
  candidate: string,
  options: CompareOptions = {},
): Promise<GatedComparison> {
  return compareIn(await openServices(options.env), baseline, candidate, options);
}

export async function compareIn(
  services: Services,
  baseline: string,
  candidate: string,
  options: Omit<CompareOptions, 'env'>,
): Promise<GatedComparison> {
  const { where = {}, gate, score } = options;
  const rules = score === undefined ? gateRules : scoreGateRules;
  checked(z.object({ gate: rules.optional(), score: z.string().optional() }), options);
  const read = async (name: string, known?: Selection): Promise<Contender> => {
    const { runId, variant } = parseSide(name);
    return { ...(known?.run.id === runId ? known : await readRun(services, runId)), variant, where };
  };
  const before = await read(baseline);
  const after = await read(candidate, before);
  const ids = new Set(selectWhere(before, where).run.cases.map(({ id }) => id));
  if (!selectWhere(after, where).run.cases.some(({ id }) => ids.has(id))) {
    throw new InputError(
      `Runs ${before.run.id} and ${after.run.id} have no case id in common to compare on.`,
    );
  }
  if (gate) return compareWithGate(before, after, gate, score);
  return score === undefined ? compareVariants(before, after) : onScore(weigh(before, after), score);
}

/** A run's id holds no colon, but a variant's may. */
export function parseSide(name: string): { runId: string; variant?: string } {
  const [runId = '', ...variant] = name.trim().split(':');
  return { runId, variant: variant.join(':').trim() || undefined };
}
