import { readFile } from 'node:fs/promises';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf, type Problem } from '../../domain/problems.js';
import { containerSetting, type SandboxSetting, sandboxName } from '../../domain/suite/sandbox.js';
import type { Services } from '../services.js';
import { Bubblewrap } from './bubblewrap/bubblewrap.js';
import { ContainerSandbox } from './container/container.js';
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
    if (trusted && setting === undefined) return noSandbox(services.env);
    const { message, fix } = await explain(setting, cause);
    throw new Fault('infrastructure', `${message}. ${fix}`, { cause });
  }
}

/** Why `openSandbox` would refuse on this machine, if it would. */
export async function sandboxProblem(
  setting: SandboxSetting | undefined,
  services: Services,
  { trusted }: Trust,
): Promise<Problem | undefined> {
  if (trusted && setting === undefined) return undefined;
  return remembered(setting, services).then(
    () => undefined,
    (error) => explain(setting, error),
  );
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
  const container = containerSetting(setting);
  if (container) return ContainerSandbox.start(container, services);
  return setting === 'none' ? noSandbox(services.env) : Bubblewrap.start(services);
}

async function explain(setting: SandboxSetting | undefined, error: unknown): Promise<Problem> {
  const name = sandboxName(setting);
  const message = `${name} does not work here: ${messageOf(error).replace(/\.$/, '')}`;
  if (containerSetting(setting)) {
    return { field: 'sandbox', message, fix: `Install and start it, so that \`${name} info\` answers.` };
  }
  const others =
    'set "sandbox: docker" or "sandbox: podman" in the suite, or "sandbox: none" to run agents unconfined.';
  return { field: 'sandbox', message, fix: `${await bubblewrapFix()} ${others}` };
}

async function bubblewrapFix(): Promise<string> {
  if (process.platform !== 'linux') return 'On this system,';
  const restriction = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
  return (await readFile(restriction, 'utf8').catch(() => '')).trim() === '1'
    ? 'Ubuntu restricts user namespaces: give bwrap an AppArmor profile that allows userns. Otherwise'
    : 'It needs the bubblewrap package, and user namespaces. Otherwise';
}
