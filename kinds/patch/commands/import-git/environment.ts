/** What a sandbox needs from this machine to run a repository's commands. */
import { dirname } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../../../../domain/env.js';

/** The programs of a toolchain, and how to ask where it is installed. */
const toolchains: [RegExp, string[]][] = [
  [/\bgo /, ['go', 'env', 'GOROOT']],
  [/\bcargo /, ['rustc', '--print', 'sysroot']],
  // Not a virtual environment, which may have the newest version of the project installed.
  [/\b(?:python[\d.]*|pip3?|pytest)\b/, ['python3', '-I', '-c', 'import sys; print(sys.base_prefix)']],
  [/\b(?:npm|npx)\b/, ['node', '-p', 'path.resolve(process.execPath, "../..")']],
];

/** What leads a package manager to a company's own registry, or through its proxy. */
const registrySetting =
  /^(?:(?:https?|no)_proxy|npm_config_registry|pip_(?:extra_)?index_url|go(?:proxy|private|nosumdb|sumdb)|ssl_cert_(?:file|dir)|node_extra_ca_certs|pip_cert)$/i;

/** Gives the folders of the toolchains that commands call, apart from those that every sandbox has. */
export function toolchainFinder(env: Env): (commands: string) => Promise<string[]> {
  const known = new Map<string, Promise<string>>();
  const folderOf = ([program = '', ...args]: string[]) => {
    // Asked outside the repository, whose own settings could make a version manager download another toolchain.
    const options = { env, extendEnv: false, cwd: dirname(process.execPath), reject: false };
    const folder =
      known.get(program) ??
      execa(program, args, options).then(({ failed, stdout }) => (failed ? '' : stdout.trim()));
    known.set(program, folder);
    return folder;
  };
  return async (commands) => {
    const used = toolchains.filter(([programs]) => programs.test(commands));
    const folders = await Promise.all(used.map(([, question]) => folderOf(question)));
    return folders.filter((folder) => !['', '/', '/usr', '/usr/local'].includes(folder));
  };
}

/** The names of the variables that `setup` is given. Their values are never written down. */
export function setupVariables(env: Env): string[] {
  return Object.keys(env)
    .filter((name) => env[name] && registrySetting.test(name))
    .sort();
}
