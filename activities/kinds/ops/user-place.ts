import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { isWithin } from '../../../adapters/sandbox/folders.js';
import type { Stage } from '../case-kind.js';
import { benchEnv, type Site } from './site.js';

const caveat = "As in k8s-ai-bench, the agent ran with the user's environment, files and network.";

/** Runs the agent's commands as k8s-ai-bench does, except that the task's folder is empty to them. */
export async function userPlace(site: Site): Promise<Stage['exec']> {
  const { suite, host, journal } = site;
  const veil = await veilFor(site);
  const text = veil.length > 0 ? caveat : `${caveat} Nothing kept it from reading the task's verifier.`;
  await journal.append({ type: 'note', text, caveat: true });
  const cwd = existsSync(suite.folder) ? suite.folder : undefined;
  return (command) =>
    host.exec({
      ...command,
      cwd,
      argv: [...veil, ...command.argv],
      env: { ...benchEnv(site, 'agent'), ...command.env },
    });
}

/** What goes before a command. Nothing, where bubblewrap is unwanted or does not work. */
async function veilFor({ suite, task, paths, services, host, signal }: Site): Promise<string[]> {
  if (suite.sandbox === 'none' || process.platform !== 'linux') return [];
  const bwrap = await requireProgram('bwrap', services.env).catch(() => undefined);
  if (!bwrap) return [];
  const home = resolve(suite.folder, task.source);
  // A task whose folder is the suite's own shares it with the agent's files.
  const scripts = [task.scripts.verifier, task.scripts.solution, 'task.yaml'].flatMap((name) =>
    name ? [resolve(home, name)] : [],
  );
  const folders = [home, services.home, services.store.location, paths.cluster].filter(
    (folder) => existsSync(folder) && !isWithin(folder, suite.folder),
  );
  const veil = [
    ...[bwrap, '--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'],
    ...scripts.filter(existsSync).flatMap((file) => ['--ro-bind', '/dev/null', file]),
    ...folders.flatMap((folder) => ['--tmpfs', folder]),
    '--',
  ];
  return (await host.exec({ argv: [...veil, 'true'], signal })).code === 0 ? veil : [];
}
