import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { join } from 'node:path';
import { Fault } from '../../../domain/orchestration/faults.js';
import { relayArgs, serveOverStdio } from '../../relay/relay.cjs';
import { checkDaemons, Daemon, type Instance, routesOf, unlessAborted } from '../instance.js';
import { inside } from '../mounts.js';
import type { Forward } from '../sandbox.js';
import { type ContainerCli, containerName } from './container-cli.js';

/** What an engine's client exits with when the engine fails or shuts down, though a command may as well. */
const ambiguousCodes = [125, 137, 143, 255];
const endTimeoutMs = 60_000;

/**
 * Reads containers' names until the worker closes its input or dies, then removes them, the last first. It runs on
 * the worker, where no command can tamper with it. Podman's forced removal alone would wait ten seconds for SIGTERM.
 */
const removerScript = `while read -r name; do names="$name $names"; done
for name in $names; do "$0" kill "$name"; "$0" rm --force "$name"; done`;

export interface ContainerOptions {
  image: string;
  flags: string[];
  env: Record<string, string>;
  /** The id of an image with Node, pulled if need be. */
  relayImage(signal?: AbortSignal): Promise<string>;
}

/** One container, which each command enters with the engine's `exec`. */
export class ContainerInstance implements Instance {
  readonly jobsDir = inside.jobs;
  readonly launcherFlags = ['--container'];
  readonly env: Record<string, string>;
  readonly #name = containerName();
  readonly #remover: Daemon;
  readonly #main: Daemon;
  readonly #relays: Daemon[] = [];
  #ending?: Promise<void>;

  private constructor(
    private readonly cli: ContainerCli,
    private readonly options: ContainerOptions,
  ) {
    this.env = options.env;
    this.#remover = new Daemon(['/bin/sh', '-c', removerScript, cli.program], cli.env, [
      'pipe',
      'ignore',
      'ignore',
    ]);
    const init = ['/bin/sh', join(inside.jobs, 'init.sh')];
    this.#main = this.#run(this.#name, options.flags, options.image, init);
  }

  static async boot(cli: ContainerCli, options: ContainerOptions, signal?: AbortSignal): Promise<Instance> {
    const instance = new ContainerInstance(cli, options);
    await instance.#main.ready(signal).catch(async (error: unknown) => {
      await instance.end();
      throw error;
    });
    return instance;
  }

  spawnShell(args: string[], stdio: StdioOptions): ChildProcess {
    const argv = ['exec', '--interactive', this.#name, '/bin/sh', ...args];
    return spawn(this.cli.program, argv, { env: this.cli.env, cwd: '/', detached: true, stdio });
  }

  /**
   * The relay gets a container of its own on the same network, since the sandbox's image may have no Node. It speaks
   * over the engine's standard streams, since a unix socket cannot be mounted into the virtual machine of macOS.
   */
  async forward(forwards: Forward[], signal?: AbortSignal): Promise<void> {
    const image = await this.options.relayImage(signal);
    const routes = routesOf(forwards);
    const argv = ['node', ...relayArgs({ routes, overStdio: true, endsWithStdin: true })];
    const relay = this.#run(containerName(), [`--network=container:${this.#name}`], image, argv, 'pipe');
    this.#relays.push(relay);
    serveOverStdio(relay.child, routes);
    await relay.ready(signal);
  }

  async checkHealth({ exitCode, signalCode }: ChildProcess): Promise<void> {
    if (this.#ending) return;
    if (signalCode) throw new Fault('infrastructure', `The sandbox was killed by ${signalCode}`);
    checkDaemons(this.#main, this.#relays);
    if (exitCode && ambiguousCodes.includes(exitCode)) await this.cli.run(['version']);
  }

  end(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #end(): Promise<void> {
    const daemons = [...this.#relays, this.#main, this.#remover];
    const ended = Promise.all(daemons.map((daemon) => daemon.end()));
    if (await unlessAborted(ended, AbortSignal.timeout(endTimeoutMs))) return;
    for (const { child } of [...this.#relays, this.#main]) child.kill('SIGKILL');
    throw new Fault('infrastructure', `The container ${this.#name} did not stop`);
  }

  #run(name: string, flags: string[], image: string, argv: string[], stdout: 'pipe' | 'ignore' = 'ignore') {
    this.#remover.child.stdin?.write(`${name}\n`);
    return new Daemon(this.cli.runArgv(name, flags, image, argv), this.cli.env, ['pipe', stdout, 'pipe']);
  }
}
