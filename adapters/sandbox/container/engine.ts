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

/** Docker or Podman, through the flags that their command lines share. */
export class Engine {
  /** The user inside a container whose files are the worker's own outside it. */
  #user = `${process.getuid?.()}:${process.getgid?.()}`;

  private constructor(
    readonly program: string,
    readonly env: Env,
  ) {}

  /** Throws unless the engine answers. */
  static async connect(name: string, env: Env): Promise<Engine> {
    const program = onPath(name, env);
    if (!program) throw new Error('it is not on PATH');
    const engine = new Engine(program, env);
    // Asked for a format, Docker's client succeeds with no daemon behind it.
    await engine.ask('version');
    if (isRootless.parse(JSON.parse(await engine.ask('info', '--format', '{{json .}}'))))
      engine.#user = '0:0';
    return engine;
  }

  ask(...args: string[]): Promise<string> {
    return this.askUntil(undefined, ...args);
  }

  async askUntil(cancelSignal: AbortSignal | undefined, ...args: string[]): Promise<string> {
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

  /** A container that reads standard input, has no privileges, and is removed when it ends. */
  container(flags: string[], image: string, [entrypoint = '', ...args]: string[]): Container {
    const name = containerName();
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
    return {
      name,
      argv: [this.program, 'run', ...lifetime, ...security, ...identity, ...flags, image, ...args],
      remove: async () => {
        // Podman's forced removal alone would first wait ten seconds for a SIGTERM to work.
        for (const verb of [['kill'], ['rm', '--force']])
          await this.ask(...verb, name).catch(() => undefined);
      },
    };
  }
}

export interface Container {
  name: string;
  argv: string[];
  remove(): Promise<void>;
}

export function containerName(): string {
  return `retrial-${randomUUID()}`;
}

/** The value is a row of CSV, so quoting lets a path hold commas. */
export function mountFlag({ source, target = source, writable }: Mount): string {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(writable ? [] : ['readonly'])];
  return `--mount=${fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')}`;
}
