import { openServices, type Services } from '../../adapters/services.js';
import { cliName } from '../../domain/agents/outside.js';
import type { Env } from '../../domain/env.js';
import { messageOf } from '../../domain/problems.js';
import type { SandboxSetting } from '../../domain/suite/sandbox.js';
import { Redactor } from '../../domain/trace/redactor.js';
import type { Check, Finding } from './doctor/check.js';
import { checkCli, checkClusterNode, checkClusterPrograms, checkGit, checkKeys } from './doctor/programs.js';
import { checkSandbox, checkSearch, checkStore, checkTemporal } from './doctor/services.js';

export type { Check };

export interface DoctorOptions {
  /** The sandbox to try, as a suite would name it. bubblewrap by default. */
  sandbox?: SandboxSetting;
  env?: Env;
}

/** Tries all that runs rely on, and says how to get what is missing. No model is called. */
export function doctor({ sandbox, env = process.env }: DoctorOptions = {}): Promise<Check[]> {
  const using = (check: (services: Services) => Promise<Finding>) => async () =>
    check(await openServices(env));
  const checks: Record<string, () => Finding | Promise<Finding>> = {
    Temporal: using(checkTemporal),
    store: using(checkStore),
    git: () => checkGit(env),
    sandbox: using((services) => checkSandbox(services, sandbox)),
    search: using(checkSearch),
    'model keys': () => checkKeys(env),
    cluster: () => checkClusterPrograms(env),
    'cluster node': () => checkClusterNode(env),
    ...Object.fromEntries(cliName.options.map((name) => [name, () => checkCli(name, env)])),
  };
  return Promise.all(
    Object.entries(checks).map(async ([name, check]): Promise<Check> => {
      try {
        return { name, ...(await check()) };
      } catch (error) {
        return { name, status: 'failed', detail: new Redactor(env).text(messageOf(error)) };
      }
    }),
  );
}
