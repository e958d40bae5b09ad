import pMap from 'p-map';
import type { Services } from '../../adapters/services.js';
import { keys, sha256 } from '../../adapters/store/keys.js';
import { readRecord, storeConcurrency } from '../../adapters/store/records.js';
import { type AttemptId, attemptName } from '../../domain/orchestration/attempt-ref.js';
import type { Lane, Plan, PlannedAttempt, RunState } from '../../domain/orchestration/contract.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { groupBy } from '../../domain/report/group.js';
import { variantNamed } from '../../domain/runs/lookup.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { expectedMs, timings } from '../../domain/runs/timings.js';
import { extraAttempts, mainAttempts, tallyOf } from '../../domain/runs/wanted.js';
import { judgesOf, type Suite } from '../../domain/suite/suite.js';
import type { Variant } from '../../domain/suite/variant.js';
import type { ActivityContext } from '../context.js';
import { kindOf } from '../kinds/registry.js';

const pageSize = 200;
const modelHold = (name: string) => `model:${name}`;

/** Lists the attempts that the store has no final result for, longest expected first. */
export async function plan(
  { services }: ActivityContext,
  runId: string,
  round: RunState['round'],
): Promise<Plan> {
  const { runs, store } = services;
  const [run, results] = await Promise.all([runs.get(runId), runs.results(runId), runs.reopen(runId)]);
  await runs.carryEvidence(run);
  const { suite } = run;
  const final = new Set(results.filter((result) => result.outcome !== 'error').map(attemptName));
  const wanted = round === 'main' ? mainAttempts(run) : extraAttempts(run, results);
  const missing = wanted.filter((id) => !final.has(attemptName(id)));
  const expected = expectedMs(await readRecord(store, keys.timings(suite.name), timings));
  const ordered = missing.map((id) => ({ id, ms: expected(id) })).sort((a, b) => b.ms - a.ms);
  const planned = await withDemands(
    services,
    run,
    ordered.map(({ id }) => id),
  );
  const lanes = groupBy(planned, ({ holds }) =>
    holds.filter((name) => name.startsWith(modelHold(''))).join(),
  );
  const redone = new Set(missing.map(attemptName));
  const kept = results.filter((result) => !redone.has(attemptName(result)));
  return {
    lanes: await Promise.all([...lanes.values()].map((lane) => storeLane(services, runId, lane))),
    tally: tallyOf(kept, kept.length + missing.length),
    concurrency: suite.concurrency,
    limits: Object.fromEntries(
      Object.entries(suite.models).flatMap(([name, { concurrency }]) =>
        concurrency ? [[modelHold(name), concurrency]] : [],
      ),
    ),
    maxUsd: suite.maxUsd,
    hasExtraRound: suite.extraAttempts > 0,
  };
}

export async function readPlan({ services }: ActivityContext, runId: string, page: string): Promise<Lane> {
  const bytes = await services.store.get(keys.planPage(runId, page));
  if (!bytes) throw new Fault('permanent', `The store has lost ${keys.planPage(runId, page)}`);
  return JSON.parse(bytes.toString());
}

async function withDemands({ runs }: Services, run: RunRecord, ids: AttemptId[]): Promise<PlannedAttempt[]> {
  const ofCase = groupBy(
    ids.map((id, rank) => ({ ...id, rank })),
    (id) => id.case,
  );
  const planCase = async (entry: RunRecord['cases'][number]) => {
    const [task, kind] = await Promise.all([runs.case(entry), kindOf(entry.kind)]);
    return (ofCase.get(entry.id) ?? []).map((id) => {
      const variant = variantNamed(run.suite, id.variant);
      const { locks = [], ...demands } = kind.demands(task, variant, run.suite);
      const holds = [...limitedModels(run.suite, variant), ...locks.map((lock) => `lock:${lock}`)];
      return { ...id, ...demands, holds };
    });
  };
  const entries = run.cases.filter(({ id }) => ofCase.has(id));
  return (await pMap(entries, planCase, { concurrency: storeConcurrency }))
    .flat()
    .sort((a, b) => a.rank - b.rank);
}

/** An attempt calls a model one call at a time, so holding a slot for its whole life keeps the limit exact. */
function limitedModels(suite: Suite, variant: Variant): string[] {
  const used = new Set([variant.model ?? [], judgesOf(suite)].flat());
  return [...used]
    .filter((name) => suite.models[name]?.concurrency)
    .sort()
    .map(modelHold);
}

/** A plan can be far larger than a Temporal payload, so it is stored as a linked list of pages. */
async function storeLane({ store }: Services, runId: string, attempts: PlannedAttempt[]): Promise<Lane> {
  let next: string | undefined;
  for (let page = Math.ceil(attempts.length / pageSize) - 1; page >= 0; page--) {
    const lane: Lane = { ready: attempts.slice(page * pageSize, (page + 1) * pageSize), next };
    const text = JSON.stringify({ format: 1, ...lane });
    next = sha256(text);
    await store.put(keys.planPage(runId, next), text);
  }
  return { ready: [], next };
}
