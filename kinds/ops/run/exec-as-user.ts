import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Environment } from '../../../activities/attempt/environment.js';
import { isInside, userPath } from '../../../adapters/paths.js';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { benchEnv, type OpsContext } from './context.js';

const caveats = {
  asUser: "As in k8s-ai-bench, the agent ran with the user's environment, files and network.",
  unveiled: "Nothing kept it from reading the task's verifier.",
  spared:
    'It could read earlier results, or files that a verifier uses, since they share a folder with its own.',
};

/** Runs the agent's commands as k8s-ai-bench does, except that the task's files are empty to them. */
export async function execAsUser(ops: OpsContext): Promise<Environment['exec']> {
  const { suite, host, journal, signal } = ops;
  const cwd = existsSync(suite.folder) ? suite.folder : undefined;
  const execThrough =
    (wrapper: string[]): Environment['exec'] =>
    (command) =>
      host.exec({
        ...command,
        cwd,
        argv: [...wrapper, ...command.argv],
        env: { ...benchEnv(ops, 'agent'), ...command.env },
      });
  const note = (...more: string[]): Promise<unknown> =>
    journal.append({ type: 'note', text: [caveats.asUser, ...more].join(' '), caveat: true });
  // A snap, or a credential plugin that needs sudo, works only outside bubblewrap.
  const probe = { argv: ['kubectl', 'get', '--raw=/version', '--request-timeout=60s'], signal };

  const { hidden, spared } = secretsOf(ops);
  const wrapper = await hidingWrapper(hidden, ops);
  if (wrapper && (await execThrough(wrapper)(probe)).code === 0) {
    await note(...(spared.length > 0 ? [caveats.spared] : []));
    return execThrough(wrapper);
  }
  const { code, stderr } = await execThrough([])(probe);
  signal.throwIfAborted();
  if (code !== 0) throw new Fault('infrastructure', `kubectl does not work for the agent: ${stderr.trim()}`);
  await note(caveats.unveiled);
  return execThrough([]);
}

/**
 * The paths that would give the answer away, and so are hidden. A folder that the agent needs in order to run is
 * spared, and reported.
 */
function secretsOf(ops: OpsContext): { hidden: string[]; spared: string[] } {
  const { suite, testCase, paths, services, variant, variables } = ops;
  const home = resolve(suite.folder, testCase.source);
  const inTask = (name?: string): string[] => (name ? [resolve(home, name)] : []);
  const inSuite = (path: string): string => userPath(path, suite.folder);
  const named = [...textsIn([variant.agent, variables]), services.env.PATH ?? ''];
  const needed = ['.', ...named.flatMap((text) => text.split(/[:=]/))].map(inSuite).filter(existsSync);
  const isNeeded = (path: string): boolean => needed.some((each) => isInside(each, path));
  const others = [...testCase.neighbours.flatMap(inTask), ...(suite.hiddenDirs ?? []).map(inSuite)];
  const hidden = [
    ...[testCase.scripts.verifier, testCase.scripts.solution, 'task.yaml'].flatMap(inTask),
    ...[home, ...others].filter((path) => !isNeeded(path)),
    ...[services.home, services.store.location, paths.cluster].filter(
      (path) => !isInside(suite.folder, path),
    ),
  ];
  return { hidden: hidden.filter(existsSync), spared: others.filter(isNeeded) };
}

function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);
}

/** What goes before a command. Undefined where bubblewrap is unwanted or missing. */
async function hidingWrapper(
  hidden: string[],
  { suite, services }: OpsContext,
): Promise<string[] | undefined> {
  if (suite.sandbox === 'none' || process.platform !== 'linux') return undefined;
  const bwrap = await requireProgram('bwrap', services.env).catch(() => undefined);
  if (!bwrap) return undefined;
  return [
    ...[bwrap, '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'],
    ...hidden.flatMap((path) =>
      statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
    ),
    '--',
  ];
}
