import { readFile } from 'node:fs/promises';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf, type Problem } from '../../domain/problems.js';
import type { SandboxSetting } from '../../domain/suite/sandbox.js';
import type { Services } from '../services.js';
import { Bubblewrap } from './bubblewrap/bubblewrap.js';
import { noSandbox } from './none.js';
import type { Sandbox } from './sandbox.js';

export interface Trust {
  /** Nothing that a model wrote will run, so where the default sandbox does not work, none is needed. */
  trusted: boolean;
}

/** Only what works is remembered, so a passing failure does not last for the worker's life. */
const working = new WeakMap<Services, Map<string, Promise<Sandbox>>>();

export async function openSandbox(
  setting: SandboxSetting | undefined,
  services: Services,
  { trusted }: Trust,
): Promise<Sandbox> {
  try {
    return await remembered(setting, services);
  } catch (cause) {
    if (trusted) return noSandbox(services.env);
    const { message, fix } = await explain(cause);
    throw new Fault('infrastructure', `${message}. ${fix}`, { cause });
  }
}

/** Why `openSandbox` would refuse on this machine, if it would. */
export async function sandboxProblem(
  setting: SandboxSetting | undefined,
  services: Services,
  { trusted }: Trust,
): Promise<Problem | undefined> {
  return trusted ? undefined : remembered(setting, services).then(() => undefined, explain);
}

function remembered(setting: SandboxSetting | undefined, services: Services): Promise<Sandbox> {
  const known = working.get(services) ?? new Map<string, Promise<Sandbox>>();
  const key = JSON.stringify(setting ?? 'bubblewrap');
  const sandbox = known.get(key) ?? start(setting, services);
  working.set(services, known.set(key, sandbox));
  sandbox.catch(() => known.delete(key));
  return sandbox;
}

async function start(setting: SandboxSetting | undefined, services: Services): Promise<Sandbox> {
  return setting === 'none' ? noSandbox(services.env) : Bubblewrap.start(services);
}

async function explain(error: unknown): Promise<Problem> {
  const restriction = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
  const restricted = (await readFile(restriction, 'utf8').catch(() => '')).trim() === '1';
  const fix = restricted ? 'Ubuntu restricts user namespaces.' : 'Allow user namespaces.';
  return {
    field: 'sandbox',
    message: `bubblewrap does not work here: ${messageOf(error)}`,
    fix: `${fix} To run agents unconfined, set "sandbox: none" in the suite.`,
  };
}
