import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Fault } from '../../../domain/orchestration/faults.js';
import { spawnTethered, type Tethered, waitUntil } from '../../programs/servers.js';

/** Long enough for a busy machine. A server that dies ends the wait at once. */
const timeoutMs = 300_000;

/** The processes of one local cluster, which end together. */
export class Servers {
  readonly #started = new Map<string, Tethered>();

  constructor(
    private readonly logDir: string,
    private readonly signal: AbortSignal,
  ) {}

  /** A server gets none of the user's variables: pods could read them. */
  start(name: string, argv: string[], options: { cwd?: string; uid?: number; gid?: number } = {}): Tethered {
    // Less frequent garbage collection makes the Go servers start sooner.
    const env = { PATH: '/programs:/usr/sbin:/usr/bin:/sbin:/bin', GOGC: '200' };
    const server = spawnTethered(argv, { cwd: '/', ...options, env, logFile: this.#logFile(name) });
    this.#started.set(name, server);
    return server;
  }

  log(name: string): Promise<string> {
    return readFile(this.#logFile(name), 'utf8');
  }

  async breakdown(): Promise<string | undefined> {
    const [name] = [...this.#started].find(([, server]) => !server.running) ?? [];
    if (!name) return undefined;
    const lastWords = (await this.log(name)).trim().split('\n').slice(-3).join('\n');
    return `The local cluster's ${name} ended: ${lastWords.slice(-1500)}`;
  }

  async until(what: string, ready: () => unknown): Promise<void> {
    const probe = async (): Promise<unknown> => {
      const breakdown = await this.breakdown();
      if (breakdown) throw new Fault('infrastructure', breakdown);
      return ready();
    };
    await waitUntil(what, probe, { timeoutMs: timeoutMs, everyMs: 100, signal: this.signal });
  }

  /** Nothing of the cluster is kept, so nothing needs a graceful end. */
  async stop(): Promise<void> {
    await Promise.all([...this.#started.values()].map((server) => server.stop(0)));
  }

  #logFile(name: string): string {
    return join(this.logDir, `${name}.log`);
  }
}
