import { z } from 'zod';
import type { Services } from '../../adapters/services.js';
import { ConflictError, InputError } from '../../domain/problems.js';
import { type GateRules, gateRules } from '../../domain/report/gate-rules.js';
import { contendersOf, variantOf } from '../../domain/report/selection.js';
import { listOf } from '../../domain/report/text.js';
import { stoppingEarly } from '../../domain/runs/looks.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { checked } from './checked.js';
import { parseSide } from './compare.js';

export interface GateOptions {
  /** Stop once the gate against this baseline is decided: a variant of the suite, or `RUN:VARIANT`. */
  untilDecided?: string;
  /** That gate's rules. `estimate` takes them without `untilDecided` too. */
  gate?: Partial<GateRules>;
}

const gateOptions = z.object({
  untilDecided: z.string().trim().min(1).optional(),
  gate: gateRules.optional(),
});

/** The run as it is, or set to stop early. Every variant but the baseline, `reference` and `noop` is a candidate. */
export async function withStopping(
  services: Services,
  run: RunRecord,
  options: GateOptions,
): Promise<RunRecord> {
  const { untilDecided: name, gate } = checked(gateOptions, options);
  if (name === undefined) {
    if (!gate) return run;
    throw new InputError(
      "The gate's rules go with --until-decided or --dry-run. For a finished run, use retrial compare.",
    );
  }
  const { variants } = run.suite;
  const own = variants.find(({ id }) => id === name.normalize());
  const { baselineRun, baseline } = own
    ? { baselineRun: undefined, baseline: own.id }
    : await storedBaseline(services, run, name);
  const candidates = contendersOf(variants.filter((variant) => variant !== own));
  if (candidates.length === 0) {
    throw refusal(
      `${baseline} is the suite's only variant. Add a candidate, or name an earlier run as RUN:VARIANT`,
    );
  }
  const pairs = candidates.map(({ id }) => ({ baseline, candidate: id }));
  return stoppingEarly(run, { baselineRun, pairs, rules: gate ?? gateRules.parse({}) });
}

async function storedBaseline(
  { runs }: Services,
  { suite, cases }: RunRecord,
  name: string,
): Promise<{ baselineRun: string; baseline: string }> {
  const { runId, variant } = parseSide(name);
  const stored = await runs.find(runId);
  if (!stored) {
    const ids = suite.variants.map(({ id }) => id);
    throw refusal(
      `${JSON.stringify(name)} is neither a variant of the suite (${listOf(ids, 20)}) nor of a stored run`,
    );
  }
  const baseline = variantOf(stored, variant, 'RUN:VARIANT').id;
  const ids = new Set(stored.cases.map(({ id }) => id));
  if (!cases.some(({ id }) => ids.has(id)))
    throw refusal(`run ${runId} has no case id in common with the suite`);
  if (!stored.importedFrom && !(await runs.ending(runId))) {
    const fix = `Finish it first: retrial resume ${runId}`;
    throw new ConflictError([{ message: `The run ${runId} has not ended, so it is no baseline yet.`, fix }]);
  }
  return { baselineRun: runId, baseline };
}

function refusal(message: string): InputError {
  return new InputError([{ field: '--until-decided', message }]);
}
