import pMap from 'p-map';
import type { Services } from '../../adapters/services.js';
import { keys, sha256 } from '../../adapters/store/keys.js';
import { DamagedRecord, readRecord, storeConcurrency, unlessDamaged } from '../../adapters/store/records.js';
import { agentOf } from '../../domain/agents/agents.js';
import { type AttemptId, attemptName, attemptWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import {
  type Lane,
  modelHold,
  type PlannedAttempt,
  type RunPlan,
  type RunState,
} from '../../domain/orchestration/contract.js';
import { quickestOrder } from '../../domain/orchestration/quickest-order.js';
import { groupBy } from '../../domain/report/group.js';
import { paidUsd } from '../../domain/runs/ledger.js';
import { variantNamed } from '../../domain/runs/lookup.js';
import { orderFor, type RunRecord } from '../../domain/runs/run.js';
import { cellKey, expectedMs, timings } from '../../domain/runs/timings.js';
import { extraAttempts, mainAttempts, tallyOf } from '../../domain/runs/wanted.js';
import { judgesOf, type Suite } from '../../domain/suite/suite.js';
import type { Variant } from '../../domain/suite/variant.js';
import { modelNamesOf } from '../../domain/suite/variant-models.js';
import type { ActivityContext } from '../context.js';
import { kindOf } from '../kind.js';
import { nextLook } from './next-look.js';
import { nextStage } from './next-stage.js';

/** In attempts. Batches take theirs from the pages that the run has read, so those pages are longer. */
const largestPage = { usual: 200, inBulk: 1000 };
/** Fewer short attempts than this are soon made anyway, so each keeps a workflow of its own. */
const fewestForBatches = 100;
/** The run's workflow carries a time for each case and variant. In a larger run the order hardly matters. */
const mostCellsLearnt = 5000;
/** The run's workflow carries up to a page and a half of each lane, and Temporal takes 2 MB at most. */
const bytesOfAllPages = 200_000;

/** Lists the attempts that the store has no final result for, in the order in which to start them. */
export async function plan(
  { services }: ActivityContext,
  runId: string,
  round: RunState['round'],
  lookDone?: number,
): Promise<RunPlan> {
  const { runs } = services;
  const [run, { results, unfinished }] = await Promise.all([
    runs.get(runId),
    runs.ledger(runId),
    runs.reopen(runId),
  ]);
  await runs.carryEvidence(run);
  const { suite } = run;
  const { concurrency, maxUsd } = await runs.steering(run);
  const final = new Set(results.filter((result) => result.outcome !== 'error').map(attemptName));
  const wanted = round === 'main' ? mainAttempts(run) : extraAttempts(run, results);
  const lacking = wanted.filter((id) => !final.has(attemptName(id)));
  const stage =
    run.explain &&
    (await nextStage(services, { run, results, unfinished }, inFairOrder(run, wanted), maxUsd, lookDone));
  const { attempts: missing, look } = run.untilDecided
    ? await nextLook(services, { run, results }, lacking, lookDone)
    : (stage ?? { attempts: lacking, look: undefined });
  const fair = (run.order ?? orderFor({ maxUsd })) === 'fair';
  const known = await readRecord(services.store, keys.timings(suite.name), timings).catch(unlessDamaged);
  const ordered = fair ? inFairOrder(run, missing) : quickestOrder(missing, expectedMs(known), concurrency);
  const entries = [...results, ...unfinished];
  const spent = new Map(entries.map((entry) => [attemptName(entry), paidUsd([entry])]));
  const planned = await withDemands(services, run, ordered);
  const isBulk = planned.filter(({ short }) => short).length >= fewestForBatches;
  const cellOf = fair || known ? undefined : cellNumbers(run);
  for (const attempt of planned) {
    attempt.countedUsd = spent.get(attemptName(attempt)) || undefined;
    attempt.short = (isBulk && attempt.short) || undefined;
    attempt.cell = attempt.short ? undefined : cellOf?.get(cellKey(attempt));
  }
  const lanes = groupBy(planned, ({ holds }) =>
    holds.filter((name) => name.startsWith(modelHold(''))).join(),
  );
  const pageSize = Math.min(largestPage[isBulk ? 'inBulk' : 'usual'], fittingInPage(planned, lanes.size));
  const redone = new Set(missing.map(attemptName));
  const kept = results.filter((result) => !redone.has(attemptName(result)));
  return {
    lanes: await Promise.all([...lanes.values()].map((lane) => storeLane(services, runId, lane, pageSize))),
    fair,
    lowWater: Math.ceil(pageSize / 2),
    tally: {
      ...tallyOf(kept, look === undefined ? kept.length + missing.length : (stage?.planned ?? wanted.length)),
      usd: paidUsd(entries),
    },
    concurrency,
    limits: Object.fromEntries(
      Object.entries(suite.models).flatMap(([name, { concurrency }]) =>
        concurrency ? [[modelHold(name), concurrency]] : [],
      ),
    ),
    maxUsd,
    hasExtraRound: suite.extraAttempts > 0,
    look,
  };
}

export async function readPlan({ services }: ActivityContext, runId: string, page: string): Promise<Lane> {
  const bytes = await services.store.get(keys.planPage(runId, page));
  if (bytes && sha256(bytes) === page) return JSON.parse(bytes.toString());
  const remedy = `Plan the run again: retrial resume ${runId}`;
  throw new DamagedRecord(keys.planPage(runId, page), 'it is missing, or does not match its hash', remedy);
}

/** What an attempt has spent by the ledger, for one whose workflow ended without saying. */
export async function spentBy(
  { services }: ActivityContext,
  runId: string,
  workflowId: string,
): Promise<number> {
  const { results, unfinished } = await services.runs.ledger(runId);
  return paidUsd(
    [...results, ...unfinished].filter((entry) => attemptWorkflowId({ runId, ...entry }) === workflowId),
  );
}

/** For a run that has no earlier one to go by, and can learn from its first attempts. */
function cellNumbers({ cases, suite: { variants, attempts } }: RunRecord): Map<string, number> | undefined {
  if (attempts === 1 || cases.length * variants.length > mostCellsLearnt) return undefined;
  const cells = cases.flatMap(({ id }) =>
    variants.map((variant) => cellKey({ case: id, variant: variant.id })),
  );
  return new Map(cells.map((key, number) => [key, number]));
}

/** Round by round, with the cases shuffled by the run's id and each case's variants side by side. */
function inFairOrder(run: RunRecord, ids: AttemptId[]): AttemptId[] {
  const draws = new Map(
    run.cases.map(({ id }) => [id, Number.parseInt(sha256(`${run.id}/${id}`).slice(0, 12), 16)]),
  );
  return ids.toSorted((a, b) => a.attempt - b.attempt || (draws.get(a.case) ?? 0) - (draws.get(b.case) ?? 0));
}

function fittingInPage(attempts: PlannedAttempt[], lanes: number): number {
  const largest = attempts.reduce(
    (most, attempt) => Math.max(most, Buffer.byteLength(JSON.stringify(attempt))),
    1,
  );
  return Math.max(1, Math.floor(bytesOfAllPages / lanes / largest));
}

async function withDemands({ runs }: Services, run: RunRecord, ids: AttemptId[]): Promise<PlannedAttempt[]> {
  const ofCase = groupBy(
    ids.map((id, rank) => ({ ...id, rank })),
    (id) => id.case,
  );
  const planCase = async (entry: RunRecord['cases'][number]) => {
    const [testCase, kind] = await Promise.all([runs.case(entry), kindOf(entry.kind)]);
    return (ofCase.get(entry.id) ?? []).map((id) => {
      const variant = variantNamed(run.suite, id.variant);
      const { locks = [], oneCall, ...demands } = kind.demands(testCase, variant, run.suite);
      const models = limitedModels(run.suite, variant);
      const holds = [...models, ...locks.map((lock) => `lock:${lock}`)];
      const machine = demands.machine || Boolean(run.suite.graders?.length);
      const needsNothing = !machine && !demands.checkout && !demands.index && locks.length === 0;
      const short = needsNothing && mayBeShort(run.suite, variant, oneCall);
      return { ...id, ...demands, machine, holds, short, ...(models.length > 1 && { reserves: true }) };
    });
  };
  const entries = run.cases.filter(({ id }) => ofCase.has(id));
  return (await pMap(entries, planCase, { concurrency: storeConcurrency }))
    .flat()
    .sort((a, b) => a.rank - b.rank);
}

/** A batch keeps its agent's slots throughout, so it could wait for ever for a limited judge that is the same model. */
function mayBeShort(suite: Suite, variant: Variant, oneCall = false): boolean {
  const { runs, resumes = false } = agentOf(variant);
  return (
    (runs === 'nowhere' || (resumes && oneCall)) &&
    judgesOf(suite).every((name) => !suite.models[name]?.concurrency)
  );
}

/**
 * An agent calls each model one call at a time, so a slot of each for as long as it works keeps the limits exact. It
 * gets them all at once or none, so no two attempts wait for each other.
 */
function limitedModels({ models }: Suite, variant: Variant): string[] {
  return modelNamesOf(variant)
    .filter((name) => models[name]?.concurrency)
    .sort()
    .map(modelHold);
}

/** A plan can be far larger than a Temporal payload, so it is stored as a linked list of pages. */
async function storeLane(
  { store }: Services,
  runId: string,
  attempts: PlannedAttempt[],
  pageSize: number,
): Promise<Lane> {
  let next: string | undefined;
  for (let page = Math.ceil(attempts.length / pageSize) - 1; page >= 0; page--) {
    const lane: Lane = { ready: attempts.slice(page * pageSize, (page + 1) * pageSize), next };
    const text = JSON.stringify({ format: 1, ...lane });
    next = sha256(text);
    await store.put(keys.planPage(runId, next), text);
  }
  return { ready: [], next };
}
