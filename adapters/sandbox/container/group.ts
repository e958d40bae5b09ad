import { Fault } from '../../../domain/orchestration/faults.js';
import { relayArgs, serveOverStdio } from '../../relay/relay.cjs';
import { Daemon, routesOf, unlessAborted } from '../instance.js';
import type { Forward } from '../sandbox.js';
import { type ContainerCli, containerName } from './container-cli.js';

const endTimeoutMs = 60_000;

/**
 * Reads containers' names until the worker closes its input or dies, then removes them, the last first. It runs on
 * the worker, where no command can tamper with it. Podman's forced removal alone would wait ten seconds for SIGTERM.
 */
const removerScript = `while read -r name; do names="$name $names"; done
for name in $names; do "$0" kill "$name"; "$0" rm --force --volumes "$name"; done`;

/** The containers of one sandbox, which end together, and with the worker. */
export class ContainerGroup {
  readonly #remover: Daemon;
  readonly #attached: Daemon[] = [];
  #ending?: Promise<void>;

  constructor(private readonly cli: ContainerCli) {
    const argv = ['/bin/sh', '-c', removerScript, cli.program];
    this.#remover = new Daemon(argv, cli.env, ['pipe', 'ignore', 'ignore']);
  }

  get isEnding(): boolean {
    return this.#ending !== undefined;
  }

  /** The name for one more container. */
  add(): string {
    const name = containerName();
    this.#remover.child.stdin?.write(`${name}\n`);
    return name;
  }

  /** Runs a container that has no privileges, and whose standard input the worker holds. */
  run(
    name: string,
    flags: string[],
    image: string,
    argv: string[],
    stdout: 'pipe' | 'ignore' = 'ignore',
  ): Daemon {
    const daemon = new Daemon(this.cli.runArgv(name, flags, image, argv), this.cli.env, [
      'pipe',
      stdout,
      'pipe',
    ]);
    this.#attached.push(daemon);
    return daemon;
  }

  /** Runs Node on a container's network. It gets a container of its own, since that one's image may have no Node. */
  runBeside(container: string, nodeImage: string, args: string[], flags: string[] = []): Daemon {
    return this.run(
      this.add(),
      [`--network=container:${container}`, ...flags],
      nodeImage,
      ['node', ...args],
      'pipe',
    );
  }

  /** It speaks over the engine's standard streams, since a unix socket cannot be mounted into the virtual machine of macOS. */
  relay(container: string, nodeImage: string, forwards: Forward[]): Daemon {
    const routes = routesOf(forwards);
    const relay = this.runBeside(
      container,
      nodeImage,
      relayArgs({ routes, overStdio: true, endsWithStdin: true }),
    );
    serveOverStdio(relay.child, routes);
    return relay;
  }

  end(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #end(): Promise<void> {
    const ended = Promise.all([...this.#attached, this.#remover].map((daemon) => daemon.end()));
    if (await unlessAborted(ended, AbortSignal.timeout(endTimeoutMs))) return;
    for (const { child } of this.#attached) child.kill('SIGKILL');
    throw new Fault('infrastructure', "The sandbox's containers did not stop");
  }
}
