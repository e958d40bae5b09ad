import { mkdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import pLimit from 'p-limit';
import { Fault } from '../../../domain/orchestration/faults.js';
import { fromRaw } from '../../git/git.js';
import { isInside } from '../../paths.js';
import { relayArgs, serveOverStdio } from '../../relay/relay.cjs';
import { didNotStart, routesOf, unlessAborted } from '../instance.js';
import { restartNotice } from '../local-sandbox.js';
import { inside } from '../mounts.js';
import { killTimeoutMs, neverStarted } from '../run-command.js';
import type {
  Change,
  Command,
  Exit,
  FileEntry,
  Forward,
  Mount,
  PutOptions,
  RawPath,
  Sandbox,
} from '../sandbox.js';
import type { Channel } from './channel.js';
import { folders, workdir } from './layout.js';
import { type LivePod, runInPod } from './run-in-pod.js';

/**
 * Kills all but process 1 and itself, and waits until they are gone. Process 1 starts a child again at once, so the
 * wait is for those that were there before. A zombie can do nothing, and may wait long to be reaped.
 */
const killAll = `set -- /proc/[0-9]*
kill -s KILL -- -1
for process; do
  case $process in /proc/1 | /proc/$$) continue ;; esac
  while read -r stat <$process/stat; do case \${stat##*) } in [ZX]*) break ;; esac; done
done 2>/dev/null
exit 0`;

/** A sandbox whose files and processes are in a pod. */
export class PodSandbox implements Sandbox {
  readonly workdir = workdir;
  readonly #copied = new Set<string>();
  readonly #ports = new Set<number>();
  readonly #relays: Channel[] = [];
  /** Setting up, ending and work on the files take turns. Commands run side by side. */
  readonly #inTurn = pLimit(1);
  #hasLostRelay = false;
  #mayHaveProcesses = false;
  #restarts = 0;

  constructor(private readonly live: LivePod) {}

  async exec(command: Command): Promise<Exit> {
    const { signal } = command;
    for (let notice = ''; ; notice = restartNotice) {
      await this.#inTurn(() => this.#prepare(command));
      if (signal?.aborted) return neverStarted;
      const restarts = this.#restarts;
      const exit = await runInPod(this.live, command);
      if (this.#hasLostRelay)
        throw new Fault('infrastructure', 'The sandbox lost the relay that serves its forwarded ports');
      if (!('failure' in exit)) return { ...exit, stderr: notice + exit.stderr };
      if (notice) throw didNotStart(exit.failure);
      // An earlier command may have deleted `sh` or used up the memory, which must not become our fault. The wait is
      // not cut short by the signal, since the next command needs the new container too.
      await unlessAborted(
        this.#inTurn(() => (restarts === this.#restarts ? this.#restart() : undefined)),
        signal,
      );
      if (signal?.aborted) return neverStarted;
    }
  }

  putFiles(files: FileEntry[], { remove, signal }: PutOptions = {}): Promise<void> {
    return this.#withFiles(() => {
      signal?.throwIfAborted();
      return this.live.helper.put(folders.workspace, files, remove);
    });
  }

  async getFiles(paths: RawPath[]): Promise<FileEntry[]> {
    const files = await this.#withFiles(() => this.live.helper.call('get', paths));
    return files.map(({ base64, ...file }) => ({ ...file, content: Buffer.from(base64, 'base64') }));
  }

  listChanges(): Promise<Change[]> {
    return this.#withFiles(() => this.live.helper.call('changes'));
  }

  copyOut(paths: RawPath[], folder: string): Promise<void> {
    return this.#withFiles(async () => {
      await mkdir(join(folder, 'workspace'));
      await this.live.helper.download(['home', ...paths.map((path) => `workspace/${fromRaw(path)}`)], folder);
    });
  }

  endProcesses(): Promise<void> {
    return this.#withFiles(async () => undefined);
  }

  async stop(): Promise<void> {
    for (const relay of this.#relays) relay.close();
    this.live.helper.close();
    await this.live.pod.delete();
  }

  async #prepare({ mounts = [], forwards = [], signal }: Command): Promise<void> {
    if (signal?.aborted) return;
    for (const mount of mounts) await this.#copyIn(mount);
    const added = forwards.filter(({ port }) => !this.#ports.has(port));
    if (added.length > 0) await this.#forward(added);
    this.#mayHaveProcesses = true;
  }

  /** A copy stands for a mount. What a command writes there does not come back. */
  async #copyIn({ source, target = source }: Mount): Promise<void> {
    if (this.#copied.has(target)) return;
    if (!isInside(target, inside.own)) throw cannotMount(source);
    const [path, found] = [relative(inside.own, target), await stat(source)];
    if (found.isDirectory()) await this.live.helper.upload(source, join(folders.own, path));
    else {
      const file = { path: Buffer.from(path).toString('latin1'), content: await readFile(source) };
      await this.live.helper.put(folders.own, [
        { ...file, type: found.mode & 0o100 ? 'executable' : 'file' },
      ]);
    }
    this.#copied.add(target);
  }

  async #forward(forwards: Forward[]): Promise<void> {
    const routes = routesOf(forwards);
    const relay = this.live.pod.exec('relay', [
      'node',
      ...relayArgs({ routes, overStdio: true, endsWithStdin: true }),
    ]);
    this.#relays.push(relay);
    serveOverStdio(relay, routes);
    const ready = new Promise((resolve) =>
      relay.stderr.on('data', () => /^ready$/m.test(relay.complaint) && resolve(true)),
    );
    if ((await Promise.race([ready, relay.ended])) !== true) throw didNotStart(relay.complaint);
    void relay.ended.then(() => {
      this.#hasLostRelay = true;
    });
    for (const { port } of forwards) this.#ports.add(port);
  }

  #withFiles<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      if (this.#mayHaveProcesses) {
        const killer = this.live.pod.exec('sandbox', ['/bin/sh', '-c', killAll]);
        const code = await unlessAborted(killer.ended, AbortSignal.timeout(killTimeoutMs));
        killer.close();
        if (code !== 0) await this.#restart();
        this.#mayHaveProcesses = false;
      }
      return work();
    });
  }

  async #restart(): Promise<void> {
    await this.live.pod.restartSandbox();
    this.#restarts++;
  }
}

export function cannotMount(source: string): Fault {
  return new Fault('permanent', `${source} cannot be mounted: a pod does not see the worker's files`);
}
