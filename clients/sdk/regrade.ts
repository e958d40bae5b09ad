import { openServices, type Services } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import type { Report } from '../../domain/report/report.js';
import { listOf } from '../../domain/report/text.js';
import { planRegrade } from '../../domain/reruns/plan-rerun.js';
import { regradedSuite, withJudges } from '../../domain/reruns/regraded-suite.js';
import { type RegradeRequest, regradeRequest } from '../../domain/reruns/request.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { checked } from './checked.js';
import {
  type ChildOptions,
  caseChanges,
  childRecord,
  currentSuite,
  readParent,
  runChild,
} from './child-run.js';

export type RegradeOptions = ChildOptions & RegradeRequest & { env?: Env };

/** Makes a new run that grades an earlier one's evidence by the suite's present judge and answers. No agent is called. */
export async function regrade(parentId: string, options: RegradeOptions = {}): Promise<Report> {
  const services = await openServices(options.env);
  return runChild(services, await prepareRegrade(services, parentId, options), options);
}

export async function prepareRegrade(
  services: Services,
  parentId: string,
  options: RegradeOptions,
): Promise<RunRecord> {
  const { judge } = checked(regradeRequest, options);
  const parent = await readParent(services, parentId, options);
  const { run } = parent;
  const current = await currentSuite(services, run, options);
  const judged = judge ? withJudges(current.suite, judge, services.env) : current.suite;

  // A new answer fits only where the agent was asked the same question.
  const changes = await caseChanges(services, run, current);
  const newer = new Map(
    current.cases.filter(({ id }) => changes.get(id) !== 'work').map((entry) => [entry.id, entry]),
  );
  const stale = run.cases.map(({ id }) => id).filter((id) => !newer.has(id));
  if (stale.length > 0) {
    options.progress?.(
      `Graded by their earlier answers, since the case itself has changed or gone: ${listOf(stale, 5)}`,
    );
  }
  const target = {
    suite: regradedSuite(run.suite, judged),
    suiteFile: current.suiteFile,
    cases: run.cases.map((entry) => newer.get(entry.id) ?? entry),
    caveats: run.caveats,
    mounts: run.mounts,
  };
  return childRecord(services, run, target, planRegrade(parent), 'regrade', options);
}
