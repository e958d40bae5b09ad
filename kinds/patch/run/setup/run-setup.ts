/** Runs a case's `setup` once, and keeps what it installed. */
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape as unescapeUrl } from 'node:querystring';
import { execa } from 'execa';
import type { Snapshot } from '../../../../adapters/git/snapshot.js';
import { withTimeLimit } from '../../../../adapters/programs/time-limit.js';
import type { RawPath, Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import { foldersAbove, pathIn } from '../../../../adapters/sandbox/workspace-files.js';
import type { Env } from '../../../../domain/env.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import type { Setup } from '../../schema/settings.js';

const longestSetupMs = 30 * 60_000;
const shownOutput = 1500;

/** Where package managers keep logins in the home folder, in forms that a search for the secret could miss. */
const loginFiles = [
  '.npmrc',
  '.npm/_logs',
  '.yarnrc',
  '.yarnrc.yml',
  '.netrc',
  '.git-credentials',
  '.pypirc',
  '.pip/pip.conf',
  '.config/pip/pip.conf',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.m2/settings.xml',
  '.gem/credentials',
];

/** The command ran, and failed. */
export class SetupFailure extends Fault {
  constructor(
    what: string,
    readonly output: string,
    readonly exitCode: number | null,
  ) {
    super('permanent', `The setup command ${what}: ${output.trim().slice(-shownOutput)}`);
  }
}

export interface SetupRun {
  setup: Setup;
  /** The commit that the sandbox holds. */
  snapshot: Snapshot;
  /** The case's own variables, as its tests have them. */
  caseEnv: Record<string, string>;
  workerEnv: Env;
  signal: AbortSignal;
}

/** Fills `folder` with `workspace/`, `home/`, and `added.json`, which lists the paths that it added to the workspace. */
export async function runSetup(sandbox: Sandbox, run: SetupRun, folder: string): Promise<void> {
  const { setup, snapshot, caseEnv, workerEnv, signal } = run;
  const named = setup.env.flatMap((name) =>
    workerEnv[name] === undefined ? [] : [[name, workerEnv[name]] as const],
  );
  const secrets = named.flatMap(([name, value]) => secretsIn(name, value));
  const { code, stdout } = await withTimeLimit(longestSetupMs, signal, (limited) =>
    sandbox.exec({
      argv: ['sh', '-c', `exec 2>&1\n${setup.command}`],
      env: { ...caseEnv, ...Object.fromEntries(named) },
      signal: limited,
    }),
  );
  signal.throwIfAborted();
  if (code !== 0) {
    const output = secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), stdout);
    throw new SetupFailure(code === null ? 'did not end in 30 minutes' : `exited with ${code}`, output, code);
  }
  const added = await addedPaths(sandbox, snapshot);
  await sandbox.copyOut(added, folder);
  await removeCredentials(folder, secrets);
  await writeFile(join(folder, 'added.json'), JSON.stringify(added));
}

/** The outermost new files and folders. Changes to the commit's own files are dropped, since the next commit has others. */
async function addedPaths(sandbox: Sandbox, { dir }: Snapshot): Promise<RawPath[]> {
  const isNew = new Map<RawPath, boolean>();
  const lacks = (path: RawPath) =>
    isNew.get(path) ?? isNew.set(path, !existsSync(pathIn(dir, path))).get(path);
  const written = (await sandbox.listChanges()).filter(
    ({ path, deleted }) => !deleted && !path.startsWith('.git/'),
  );
  return [...new Set(written.flatMap(({ path }) => [...foldersAbove(path), path].find(lacks) ?? []))];
}

/**
 * What in a variable is a credential: a URL's login, or a value that is named or looks like a token. Files that hold one
 * are deleted, so a setting such as `subprocess` or `x86_64-unknown-linux-gnu` must not pass for one.
 */
export function secretsIn(name: string, value: string): string[] {
  // The whole login counts too, since the password may be short, or the token may stand as the user's name.
  const logins = [...value.matchAll(/:\/\/((?:[^/@\s:]*:)?([^/@\s]+))@/g)].flatMap(
    ([, login = '', password = '']) => [login, password, unescapeUrl(password)],
  );
  const isNamedSo = /KEY(?!RING)|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR(?!IZ))/i.test(name);
  const isPlatform = /-(?:linux|darwin|windows|unknown)\b/.test(value);
  const isShapedSo = /^(?:[\w+/=-]{16,}|eyJ[\w.-]+)$/.test(value) && !isPlatform;
  const lines = (isNamedSo || isShapedSo) && !value.startsWith('/') ? value.split('\n') : [];
  const texts = new Set([...logins, ...lines].map((text) => text.trim()));
  // A shorter text would be found in files by chance, and so would the lines that frame a private key.
  return [...texts].filter((text) => text.length >= 8 && !text.startsWith('-----'));
}

async function removeCredentials(folder: string, secrets: string[]): Promise<void> {
  // The setup's own code made these files, so no link among them is followed. Go leaves its folders read-only.
  await execa('chmod', ['-R', 'u+rwX', folder]);
  const paths = loginFiles.flatMap((path, at) => [...(at > 0 ? ['-o'] : []), '-path', `./home/${path}`]);
  await execa('find', ['.', '(', ...paths, ')', '-prune', '-exec', 'rm', '-rf', '{}', '+'], { cwd: folder });
  if (secrets.length === 0) return;
  const args = ['--recursive', '--files-with-matches', '--null', '--fixed-strings', '--file=-', '.'];
  const options = {
    cwd: folder,
    input: secrets.join('\n'),
    reject: false,
    env: { LC_ALL: 'C' },
    encoding: 'latin1',
  } as const;
  const { stdout, stderr, exitCode } = await execa('grep', args, options);
  if (exitCode !== 0 && exitCode !== 1)
    throw new Error(`The setup's files could not be searched for credentials: ${stderr}`);
  for (const path of stdout.split('\0').filter(Boolean)) await rm(pathIn(folder, path));
}
