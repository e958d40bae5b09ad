import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { execa } from 'execa';
import { z } from 'zod';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { onPath } from '../../programs/programs.js';
import { Output } from '../output.js';
import type { Mount } from '../sandbox.js';

const quietly = { extendEnv: false, stdin: 'ignore', reject: false } as const;

const isRootless = z.union([
  z
    .object({ host: z.object({ security: z.object({ rootless: z.boolean() }) }) })
    .transform(({ host }) => host.security.rootless),
  z
    .object({ SecurityOptions: z.array(z.string()).nullable() })
    .transform((info) => info.SecurityOptions?.includes('name=rootless') ?? false),
]);
const localPodman = z.object({ host: z.object({ serviceIsRemote: z.literal(false) }) });

const containerState = z.object({ Running: z.boolean(), ExitCode: z.int(), OOMKilled: z.boolean() });

/** What an engine's client exits with when the engine fails or shuts down, though a command may as well. */
const ambiguousCodes = [125, 137, 143, 255];

/** Engines hand these to every container from the user's own settings, passwords and all, unless they are given. */
export const proxyVariables = ['http', 'https', 'ftp', 'all', 'no'].flatMap((scheme) => [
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
    const options = { ...quietly, env: this.env, cancelSignal };
    const { failed, stdout, stderr, shortMessage } = await execa(this.program, args, options);
    if (!failed) return stdout;
    throw new Fault(
      'infrastructure',
      stderr?.trim().split('\n').at(-1) || shortMessage || `${args[0]} failed`,
    );
  }

  /** For a command that runs users' programs: its failure is theirs, and only the ends of its output are kept. */
  async attempt(args: string[], cancelSignal: AbortSignal): Promise<{ failed: boolean; output: string }> {
    const options = { ...quietly, env: this.env, cancelSignal };
    const running = execa(this.program, args, { ...options, all: true, buffer: false });
    const output = new Output(3000);
    running.all.on('data', (chunk: Buffer) => output.add(chunk));
    return { failed: (await running).failed, output: output.text().trim() };
  }

  async stateOf(container: string): Promise<z.infer<typeof containerState>> {
    const printed = await this.run(['container', 'inspect', '--format={{json .State}}', container]);
    return containerState.parse(JSON.parse(printed));
  }

  spawnExec(args: string[], stdio: StdioOptions): ChildProcess {
    const options = { env: this.env, cwd: '/', detached: true, stdio };
    return spawn(this.program, ['exec', '--interactive', ...args], options);
  }

  /** Throws if a process of `spawnExec` ended because the engine or its client failed. */
  async checkExec({ exitCode, signalCode }: ChildProcess): Promise<void> {
    if (signalCode) throw new Fault('infrastructure', `The sandbox was killed by ${signalCode}`);
    if (exitCode && ambiguousCodes.includes(exitCode)) await this.run(['version']);
  }

  /** For every container, so that the user's own settings of the engine change nothing in it. */
  get commonFlags(): string[] {
    return [
      '--init=false',
      '--no-healthcheck',
      '--pull=never',
      // Relabelling mounts for SELinux would change the user's own files.
      '--security-opt=label=disable',
      // Podman's containers.conf can pass on all of the worker's variables, keys included. Its remote client lacks the flag.
      ...(this.#isLocalPodman ? ['--env-host=false'] : []),
    ];
  }

  /** The command line of a container that reads standard input, has no privileges, and is removed when it ends. */
  runArgv(name: string, flags: string[], image: string, [entrypoint = '', ...args]: string[]): string[] {
    const lifetime = ['--rm', '--interactive', '--log-driver=none'];
    const security = ['--cap-drop=ALL', '--security-opt=no-new-privileges'];
    const identity = [`--name=${name}`, `--user=${this.#user}`, '--workdir=/', `--entrypoint=${entrypoint}`];
    const variables = proxyVariables.map((variable) => `--env=${variable}=`);
    const options = [...lifetime, ...this.commonFlags, ...security, ...identity, ...variables, ...flags];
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
