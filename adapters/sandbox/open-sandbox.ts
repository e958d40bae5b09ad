import { readFile } from 'node:fs/promises';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf, type Problem } from '../../domain/problems.js';
import {
  containerSetting,
  podSetting,
  type SandboxSetting,
  sandboxName,
} from '../../domain/suite/sandbox.js';
import type { Services } from '../services.js';
import { Bubblewrap } from './bubblewrap/bubblewrap.js';
import { Containers } from './container/container.js';
import { noSandbox } from './none.js';
import type { SandboxProvider } from './sandbox.js';

export interface Trust {
  /** Nothing that a model wrote will run, so where the default sandbox does not work, none is needed. */
  trusted: boolean;
}

/** Only providers that work are remembered, so that a temporary failure is tried again. */
const working = new WeakMap<Services, Map<string, Promise<SandboxProvider>>>();

export async function openSandboxProvider(
  setting: SandboxSetting | undefined,
  services: Services,
  { trusted }: Trust,
): Promise<SandboxProvider> {
  try {
    return await cachedProvider(setting, services);
  } catch (cause) {
    if (trusted && setting === undefined) return noSandbox(services.env);
    const { message, fix } = await explain(setting, cause);
    throw new Fault('infrastructure', `${message}. ${fix}`, { cause });
  }
}

/** Why `openSandboxProvider` would refuse on this machine, if it would. */
export async function sandboxProblem(
  setting: SandboxSetting | undefined,
  services: Services,
  { trusted }: Trust,
): Promise<Problem | undefined> {
  if (trusted && setting === undefined) return undefined;
  return cachedProvider(setting, services).then(
    () => undefined,
    (error) => explain(setting, error),
  );
}

function cachedProvider(setting: SandboxSetting | undefined, services: Services): Promise<SandboxProvider> {
  const known = working.get(services) ?? new Map<string, Promise<SandboxProvider>>();
  const key = JSON.stringify(setting ?? 'bubblewrap');
  const provider = known.get(key) ?? connect(setting, services);
  working.set(services, known.set(key, provider));
  provider.catch(() => known.delete(key));
  return provider;
}

async function connect(setting: SandboxSetting | undefined, services: Services): Promise<SandboxProvider> {
  const container = containerSetting(setting);
  if (container) return Containers.open(container, services);
  const pods = podSetting(setting);
  if (pods) return (await import('./kubernetes/pods.js')).Pods.open(pods, services);
  return setting === 'none' ? noSandbox(services.env) : Bubblewrap.open(services);
}

async function explain(setting: SandboxSetting | undefined, error: unknown): Promise<Problem> {
  const name = sandboxName(setting);
  const message = `${name} does not work here: ${messageOf(error).replace(/\.$/, '')}`;
  if (containerSetting(setting)) {
    return { field: 'sandbox', message, fix: `Install and start it, so that \`${name} info\` answers.` };
  }
  if (podSetting(setting)) {
    return { field: 'sandbox', message, fix: 'Check KUBECONFIG, and the rights that docs/sandbox.md lists.' };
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
    : 'It needs the packages bubblewrap and util-linux, and user namespaces. Otherwise';
}
