import pMap from 'p-map';
import { kindOf } from '../../activities/kind.js';
import { throughStoreOutages } from '../../adapters/outages.js';
import { openServices, type Services } from '../../adapters/services.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { agentOf } from '../../domain/agents/agents.js';
import type { Env } from '../../domain/env.js';
import type { Explanation } from '../../domain/explain/explanation.js';
import { type ExplainForecast, explainForecastOf } from '../../domain/explain/forecast.js';
import { type Explained, planExplanation } from '../../domain/explain/plan.js';
import { type ExplainRequest, explainRequest } from '../../domain/explain/records.js';
import { whyOnlyFromStart } from '../../domain/forks/forkable.js';
import { callsOf } from '../../domain/forks/kept-events.js';
import { ConflictError } from '../../domain/problems.js';
import { groupBy } from '../../domain/report/group.js';
import type { Selection } from '../../domain/report/selection.js';
import { variantNamed } from '../../domain/runs/lookup.js';
import { type RunRecord, runRecord } from '../../domain/runs/run.js';
import { cellKey } from '../../domain/runs/timings.js';
import { replaceModel } from '../../domain/suite/replace-model.js';
import type { Variant } from '../../domain/suite/variant.js';
import { modelNamesOf } from '../../domain/suite/variant-models.js';
import { checkPriced, checkSteering } from './check-limits.js';
import { checked } from './checked.js';
import { type ChildOptions, runChild } from './child-run.js';
import { checkRunId, newRecord } from './create-run.js';
import { execute } from './execute.js';
import { readExplanation } from './read-explanation.js';

export type ExplainOptions = Omit<ChildOptions, 'suite'> & ExplainRequest & { env?: Env };

/** The run has no failure that could be explained. */
export class NothingToExplain extends ConflictError {}

/**
 * Measures why a run's attempts failed: which remedies rescue them, and at which step they went wrong. Asked the
 * same again, it goes on from where it was, and pays for nothing twice.
 */
export async function explain(runId: string, options: ExplainOptions = {}): Promise<Explanation> {
  const services = await openServices(options.env);
  const record = await prepareExplanation(services, runId, options);
  if (!(await services.runs.find(record.id))) await runChild(services, record, options);
  else if (await hasWorkLeft(services, record)) await execute(services, record, options);
  return throughStoreOutages(() => readExplanation(services, record), options.signal);
}

/** What `explain` would make and cost. It starts nothing. */
export async function estimateExplanation(
  runId: string,
  options: ExplainOptions = {},
): Promise<ExplainForecast> {
  const record = await prepareExplanation(await openServices(options.env), runId, options);
  return { ...explainForecastOf(record), maxUsd: options.maxUsd ?? record.suite.maxUsd };
}

export async function hasWorkLeft(services: Services, record: RunRecord): Promise<boolean> {
  const { state, errors } = await readExplanation(services, record);
  return state !== 'finished' || errors > 0 || !(await services.runs.ending(record.id));
}

/** A new record, or the stored one that already asks the same. An explanation's own id gives that explanation. */
export async function prepareExplanation(
  services: Services,
  runId: string,
  options: ExplainOptions,
): Promise<RunRecord> {
  const { runs } = services;
  const request = checked(explainRequest, options);
  const { concurrency, maxUsd } = checkSteering(options);
  const named = await runs.get(runId);
  if (named.explain) {
    await checkPriced({ ...named.suite, maxUsd });
    return named;
  }
  const parent = await readExplained(services, runId);
  const { run } = parent;
  const chosen =
    request.variants?.map((id) => variantNamed(run.suite, id.trim().normalize())) ?? run.suite.variants;
  const failed = await failuresIn(services, parent, chosen, request.steps);
  if (failed.length === 0)
    throw new NothingToExplain(`Run ${runId} has no failed attempt of an agent to explain.`);

  const stronger =
    request.model === undefined ? run.suite : replaceModel(run.suite, request.model, services.env);
  const strongerFor = (variant: Variant) => {
    const other = variantNamed(stronger, variant.id);
    if (modelNamesOf(other).join() === modelNamesOf(variant).join()) return undefined;
    return other.models ? { models: other.models } : { model: other.model };
  };
  const { attempts, variants, ...plan } = planExplanation(parent, failed, {
    ...request,
    strongerFor,
  });
  const ids = new Set(failed.map(({ testCase }) => testCase.id));
  const record = newRecord({
    ...plan,
    id: options.id,
    suite: {
      ...stronger,
      // Times are kept by the suite's name, and these would mislead the parent's forecasts.
      name: `why ${run.suite.name} fails`.slice(0, 100),
      attempts,
      extraAttempts: 0,
      concurrency: concurrency ?? run.suite.concurrency,
      maxUsd: maxUsd ?? run.suite.maxUsd,
      variants,
    },
    cases: run.cases.filter(({ id }) => ids.has(id)),
    caveats: [],
    mounts: run.mounts,
    parent: { runId, how: 'explanation of its failures' },
    order: 'fair',
  });
  await checkPriced(record.suite);

  const asked = questionOf(record);
  const earlier = await runs.explanations(runId);
  const same = earlier.find((each) => each.id === (options.id ?? each.id) && questionOf(each) === asked);
  if (same) return same;
  await checkRunId(services, options.id);
  const caveat = `These cases were picked for having failed, and a variant may be told part of the answer. For the findings: retrial explain ${record.id}`;
  return { ...record, caveats: [caveat] };
}

/** All that decides which attempts are made. Parsing puts the keys in one order. */
function questionOf(record: RunRecord): string {
  const { suite, explain, fork } = runRecord.parse(record);
  return JSON.stringify([suite.attempts, suite.models, suite.variants, explain, fork]);
}

async function readExplained({ runs }: Services, runId: string): Promise<Selection> {
  const run = await runs.get(runId);
  if (run.importedFrom) throw new ConflictError(`The run ${runId} was imported, so it has no cases to run.`);
  if (run.fork)
    throw new ConflictError(
      `The run ${runId} is a fork. Explain the run that it came from: ${run.parent?.runId}`,
    );
  if (!(await runs.ending(runId))) {
    const fix = `Finish it with \`retrial resume ${runId}\`, or end it with \`retrial cancel ${runId}\``;
    throw new ConflictError([
      { message: `The run ${runId} has not ended, so its failures are not all known.`, fix },
    ]);
  }
  return { run, results: await runs.results(runId) };
}

async function failuresIn(
  { runs }: Services,
  { run, results }: Selection,
  chosen: Variant[],
  searches: boolean,
): Promise<Explained[]> {
  const byCell = groupBy(results, cellKey);
  // An answer that is known beforehand cannot be helped.
  const variants = run.suite.variants.filter(
    (variant) => chosen.includes(variant) && agentOf(variant).runs !== 'nowhere',
  );
  const cells = variants.flatMap((variant) =>
    run.cases.flatMap((entry) => {
      const own = byCell.get(cellKey({ case: entry.id, variant: variant.id })) ?? [];
      const failures = own.filter(({ outcome, extra }) => outcome === 'fail' && !extra);
      return failures.length > 0 ? { entry, variant, failures, results: own } : [];
    }),
  );
  const read = async ({ entry, ...cell }: (typeof cells)[number]): Promise<Explained> => {
    const canSearch =
      searches &&
      !whyOnlyFromStart(cell.variant, (await kindOf(entry.kind)).replayable(await runs.case(entry)));
    const calls = await pMap(
      cell.failures,
      async (result) => (canSearch ? callsOf(await runs.trace({ runId: run.id, ...result })).length : 0),
      { concurrency: 1 },
    );
    // With one call there is no step to choose.
    return {
      ...cell,
      testCase: await runs.case(entry),
      calls: calls.map((count) => (count > 1 ? count : 0)),
    };
  };
  return pMap(cells, read, { concurrency: storeConcurrency });
}
