import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { openServices, type Services } from '../../../adapters/services.js';
import { loadSuite } from '../../../adapters/suite-files/load-suite.js';
import { checked } from '../../../clients/sdk/checked.js';
import { checkRunId, createRun, newRecord } from '../../../clients/sdk/create-run.js';
import { execute } from '../../../clients/sdk/execute.js';
import type { FollowOptions } from '../../../clients/sdk/follow.js';
import { InputError, messageOf } from '../../../domain/problems.js';
import type { Report } from '../../../domain/report/report.js';
import type { FrozenSuite, RunRecord } from '../../../domain/runs/run.js';
import { didYouMean } from '../../../domain/suite/suggest.js';
import type { SuiteInput } from '../../../domain/suite/suite.js';
import { opsCase } from '../schema/case.js';
import { type RunFlags, type RunFlagsInput, runFlags } from './bench/flags.js';
import type { MatrixAgent } from './bench/matrix.js';
import type { K8sOptions } from './paths.js';
import { type Bench, benchOf, type Setting, suiteFor } from './plan.js';
import { writeOutput } from './write-output.js';

export type K8sRunOptions = RunFlagsInput & K8sOptions & FollowOptions & { progress?(text: string): void };

interface Prepared {
  agent: string;
  services: Services;
  run: RunRecord;
  isNew: boolean;
}

/**
 * Does what `k8s-ai-bench run` does, and resolves with the run's report. Where tasks name different
 * agents, each agent has a run of its own, since their rates are over different tasks.
 */
export async function k8sRun(options: K8sRunOptions): Promise<Report[]> {
  const {
    cwd = process.cwd(),
    env = process.env,
    progress: warn = () => undefined,
    signal,
    onProgress,
  } = options;
  const flags = checked(runFlags, options);
  const setting = { cwd, env, warn };
  const bench = await benchOf(flags, setting);
  const prepared = await prepareRuns(flags, bench, setting);
  await mkdir(bench.outputDir, { recursive: true }).catch((error) => {
    throw new InputError([{ field: '--output-dir', message: messageOf(error) }]);
  });
  for (const { services, run, isNew } of prepared) if (isNew) await createRun(services, run);
  const reports: Report[] = [];
  for (const { agent, services, run } of prepared) {
    const running = execute(services, run, { signal, onProgress });
    reports.push(await running.finally(() => writeOutput(services, run, agent, bench)));
  }
  return reports;
}

async function prepareRuns(flags: RunFlags, bench: Bench, setting: Setting): Promise<Prepared[]> {
  const shares = await tasksByAgent(bench, setting);
  const given = flags.resume ?? flags.id;
  const prepared: Prepared[] = [];
  let stem = given;
  for (const [at, [agent, tasks]] of [...shares].entries()) {
    const { suite, secrets } = await suiteFor(agent, bench, setting);
    const services = await openServices({ ...setting.env, ...secrets });
    const id = stem && (at === 0 ? stem : `${stem}.${at + 1}`);
    if (!flags.resume) await checkRunId(services, id);
    const run = flags.resume
      ? await earlierRun(services, id ?? '', suite)
      : newRecord({ ...only(tasks, await load(suite, services, bench, setting)), id });
    stem ??= run.id;
    prepared.push({ agent: agent.id, services, run, isNew: !flags.resume });
  }
  return prepared;
}

async function earlierRun({ runs }: Services, id: string, suite: SuiteInput): Promise<RunRecord> {
  const run = await runs.get(id);
  const stranger = run.suite.variants.find(
    (variant) => !suite.variants.some((each) => each.id === variant.id),
  );
  if (!stranger) return run;
  const fix = 'Give the flags that it was started with';
  throw new InputError([
    { field: '--resume', message: `the run ${id} has another model, ${stranger.id}`, fix },
  ]);
}

const only = (tasks: Set<string> | undefined, frozen: FrozenSuite): FrozenSuite => ({
  ...frozen,
  cases: frozen.cases.filter(({ id }) => tasks?.has(id) ?? true),
});

/** No set of tasks means all of them. */
async function tasksByAgent(
  bench: Bench,
  setting: Setting,
): Promise<Map<MatrixAgent, Set<string> | undefined>> {
  const { matrix, base, problems } = bench;
  const chosen = matrix.agents.find(({ id }) => id === matrix.runs.agent);
  if (chosen) return new Map([[chosen, undefined]]);
  const services = await openServices(setting.env);
  const { cases } = await load(
    { ...base, variants: [{ id: 'none', agent: 'noop' }] },
    services,
    bench,
    setting,
  );
  const ids = matrix.agents.map(({ id }) => id);
  const shares = new Map<MatrixAgent, Set<string>>();
  for (const entry of cases) {
    const wanted =
      opsCase.parse(await services.runs.case(entry)).agent ?? (ids.length === 1 ? ids[0] : undefined);
    const agent = matrix.agents.find(({ id }) => id === wanted);
    const message = wanted
      ? `the matrix has no agent "${wanted}"`
      : 'is missing, and the matrix has no runs.agent';
    const file = join(base.cases, entry.id, 'task.yaml');
    if (agent) shares.set(agent, (shares.get(agent) ?? new Set<string>()).add(entry.id));
    else problems.add({ file, field: 'agent', message, fix: didYouMean(wanted ?? '', ids) });
  }
  problems.throwIfAny();
  return shares;
}

/** The user wrote flags, not a suite, so problems are told in their words. */
const flagOfField: Record<string, string> = {
  cases: '--tasks-dir',
  '--select': '--task-pattern',
  'cluster.kubeconfig': '--kubeconfig',
  'cluster.hostKubeconfig': '--host-cluster-kubeconfig',
};

async function load(
  value: SuiteInput,
  services: Services,
  { select }: Bench,
  { cwd }: Setting,
): Promise<FrozenSuite> {
  try {
    const frozen = await loadSuite({ value, folder: cwd }, services, { select });
    return { ...frozen, cases: frozen.cases.filter(({ kind }) => kind === 'ops') };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      error.problems.map((each) => ({ ...each, field: flagOfField[each.field ?? ''] ?? each.field })),
    );
  }
}
