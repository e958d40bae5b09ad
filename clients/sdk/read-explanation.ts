import pMap from 'p-map';
import type { Services } from '../../adapters/services.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { type Explanation, explanationOf, type StepFinding } from '../../domain/explain/explanation.js';
import { callsOf } from '../../domain/forks/kept-events.js';
import { oneLine } from '../../domain/report/text.js';
import type { RunRecord } from '../../domain/runs/run.js';

/** What a run that explains another has found so far. It reads the store alone. */
export async function readExplanation({ runs }: Services, run: RunRecord): Promise<Explanation> {
  // Read first, so that an explanation which is said to have ended has all of its results.
  const ending = await runs.ending(run.id);
  const current = { run, ...(await runs.ledger(run.id)), probes: await runs.probes(run.id) };
  const explanation = explanationOf(current, ending, (await runs.steering(run)).maxUsd);
  const withCall = async (found: StepFinding): Promise<StepFinding> => {
    if (found.step === undefined) return found;
    const call = callsOf(await runs.trace({ runId: explanation.parent, ...found }))[found.step - 1];
    const acts = call?.toolCalls.map(({ name, input }) => `${name} ${JSON.stringify(input)}`).join(', ');
    return { ...found, seq: call?.seq, did: oneLine(acts || call?.text || '', 160) };
  };
  return {
    ...explanation,
    steps: await pMap(explanation.steps, withCall, { concurrency: storeConcurrency }),
  };
}

/** The newest explanation of each of a run's variants. A run that is itself an explanation gives its own findings. */
export async function explanationsOf(services: Services, runId: string): Promise<Explanation[]> {
  const run = await services.runs.get(runId);
  const covered = new Set<string>();
  const newest: Explanation[] = [];
  for (const each of run.explain ? [run] : await services.runs.explanations(run.id)) {
    const isNew = ({ variant }: { variant: string }) => !covered.has(variant);
    if (!each.explain?.subjects.some(isNew)) continue;
    const whole = await readExplanation(services, each);
    newest.push({ ...whole, variants: whole.variants.filter(isNew), steps: whole.steps.filter(isNew) });
    for (const { variant } of whole.variants) covered.add(variant);
  }
  return newest;
}
