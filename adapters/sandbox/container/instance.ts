import type { ChildProcess, StdioOptions } from 'node:child_process';
import { join } from 'node:path';
import { checkDaemons, type Daemon, type Instance } from '../instance.js';
import { inside } from '../mounts.js';
import type { Forward } from '../sandbox.js';
import type { ContainerCli } from './container-cli.js';
import { ContainerGroup } from './group.js';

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
  readonly #group: ContainerGroup;
  readonly #name: string;
  readonly #main: Daemon;
  readonly #relays: Daemon[] = [];

  private constructor(
    private readonly cli: ContainerCli,
    private readonly options: ContainerOptions,
  ) {
    this.env = options.env;
    this.#group = new ContainerGroup(cli);
    this.#name = this.#group.add();
    const init = ['/bin/sh', join(inside.jobs, 'init.sh')];
    this.#main = this.#group.run(this.#name, options.flags, options.image, init);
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
    return this.cli.spawnExec([this.#name, '/bin/sh', ...args], stdio);
  }

  async forward(forwards: Forward[], signal?: AbortSignal): Promise<void> {
    const relay = this.#group.relay(this.#name, await this.options.relayImage(signal), forwards);
    this.#relays.push(relay);
    await relay.ready(signal);
  }

  async checkHealth(shell: ChildProcess): Promise<void> {
    if (this.#group.isEnding) return;
    checkDaemons(this.#main, this.#relays);
    await this.cli.checkExec(shell);
  }

  end(): Promise<void> {
    return this.#group.end();
  }
}
