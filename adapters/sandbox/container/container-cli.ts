import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import { z } from 'zod';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { onPath } from '../../programs/programs.js';
import type { Mount } from '../sandbox.js';

const isRootless = z.union([
  z
    .object({ host: z.object({ security: z.object({ rootless: z.boolean() }) }) })
    .transform(({ host }) => host.security.rootless),
  z
    .object({ SecurityOptions: z.array(z.string()).nullable() })
    .transform((info) => info.SecurityOptions?.includes('name=rootless') ?? false),
]);
const localPodman = z.object({ host: z.object({ serviceIsRemote: z.literal(false) }) });

/** Engines hand these to every container from the user's own settings, passwords and all, unless they are given. */
const proxyVariables = ['http', 'https', 'ftp', 'all', 'no'].flatMap((scheme) => [
  `${scheme}_proxy`,
  `${scheme.toUpperCase()}_PROXY`,
]);

/** Docker or Podman, through the flags that their command lines share. */
export class ContainerCli {
  /** The user inside a container whose files are the worker's own outside it. */
  #user = `${process.getuid?.()}:${process.getgid?.()}`;
  #isLocalPodman = false;

  private constructor(
    readonly engine: string,
    readonly program: string,
    readonly env: Env,
  ) {}

  /** Throws unless the engine answers. */
  static async connect(name: string, env: Env): Promise<ContainerCli> {
    const program = onPath(name, env);
    if (!program) throw new Error('it is not on PATH');
    const cli = new ContainerCli(name, program, env);
    // Asked for a format, Docker's client succeeds with no daemon behind it.
    await cli.run(['version']);
    const info = JSON.parse(await cli.run(['info', '--format', '{{json .}}']));
    if (isRootless.parse(info)) cli.#user = '0:0';
    cli.#isLocalPodman = localPodman.safeParse(info).success;
    return cli;
  }

  /** Returns what it prints. */
  async run(args: string[], cancelSignal?: AbortSignal): Promise<string> {
    const options = {
      env: this.env,
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      cancelSignal,
    } as const;
    const { failed, stdout, stderr, shortMessage } = await execa(this.program, args, options);
    if (!failed) return stdout;
    throw new Fault(
      'infrastructure',
      stderr?.trim().split('\n').at(-1) || shortMessage || `${args[0]} failed`,
    );
  }

  /** The command line of a container that reads standard input, has no privileges, and is removed when it ends. */
  runArgv(name: string, flags: string[], image: string, [entrypoint = '', ...args]: string[]): string[] {
    const lifetime = [
      '--rm',
      '--interactive',
      '--init=false',
      '--log-driver=none',
      '--no-healthcheck',
      '--pull=never',
    ];
    // Relabelling mounts for SELinux would change the user's own files.
    const security = ['--cap-drop=ALL', '--security-opt=no-new-privileges', '--security-opt=label=disable'];
    const identity = [`--name=${name}`, `--user=${this.#user}`, '--workdir=/', `--entrypoint=${entrypoint}`];
    const variables = proxyVariables.map((variable) => `--env=${variable}=`);
    // Podman's containers.conf can pass on all of the worker's variables, keys included. Its remote client lacks the flag.
    if (this.#isLocalPodman) variables.push('--env-host=false');
    const options = [...lifetime, ...security, ...identity, ...variables, ...flags];
    return [this.program, 'run', ...options, image, ...args];
  }
}

export function containerName(): string {
  return `retrial-${randomUUID()}`;
}

/** The value is a row of CSV, so quoting lets a path hold commas. */
export function mountFlag({ source, target = source, writable }: Mount): string {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(writable ? [] : ['readonly'])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')}`;
}
