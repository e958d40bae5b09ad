import { readFile, rm, writeFile } from 'node:fs/promises';
import type { Server } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { searchAttributeNames } from '../../domain/orchestration/search-attributes.js';
import { freePort, spawnTethered, type Tethered, waitUntil } from '../programs/servers.js';
import { serveReadOnlyUi } from './read-only-ui.js';

const launchTries = 3;
/** Go's default collects the server's small heap too often: with these a run takes about a fifth less CPU. */
const goRuntime = { GOGC: '400', GOMEMLIMIT: '1GiB' } as const;
/**
 * Settings that shorten the server's polling. Between two attempts a slot waits on about ten server round trips,
 * each of up to 50 ms by default.
 */
const quickHops = [
  'history.transferProcessorMaxPollRPS=500',
  'system.enableActivityEagerExecution=true',
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
] as const;
/** By default the server caches so many ended workflows that a long run reaches the memory limit set above. */
const smallCache = 'history.hostLevelCacheMaxSize=4000';

export interface Endpoints {
  address: string;
  uiUrl: string;
}

/** Temporal's dev server on a SQLite file, on loopback, restarted on the same ports if it dies. */
export class DevServer {
  #process: Tethered | undefined;
  #ui: Server | undefined;
  #stopped = false;

  private constructor(
    private readonly program: string,
    private readonly folder: string,
    private readonly port: number,
    private readonly uiPort: number,
    /** Where the server's own UI is, behind the read-only one. */
    private readonly innerUiPort: number,
  ) {}

  /** Takes the ports it had last time where they are free, so that links to its UI keep working. */
  static async launch(program: string, folder: string): Promise<DevServer> {
    const file = join(folder, 'ports');
    const [lastPort, lastUiPort] = (await readFile(file, 'utf8').catch(() => '')).split(' ').map(Number);
    // Another program can take a port between our choosing it and the server's binding it.
    for (let tries = 1; ; tries++) {
      const ports = [await freePort(lastPort || undefined), await freePort(lastUiPort || undefined)] as const;
      const server = new DevServer(program, folder, ...ports, await freePort());
      try {
        server.#ui = await serveReadOnlyUi(server.uiPort, server.innerUiPort);
        await server.#start();
        await writeFile(file, ports.join(' '));
        return server;
      } catch (error) {
        await server.stop();
        if (tries === launchTries) throw error;
      }
    }
  }

  get endpoints(): Endpoints {
    return { address: `127.0.0.1:${this.port}`, uiUrl: `http://127.0.0.1:${this.uiPort}` };
  }

  async #start(): Promise<void> {
    const logFile = join(this.folder, 'server.log');
    await rm(logFile, { force: true });
    // Without USER and HOME it cannot start under a uid that /etc/passwd lacks, as in many containers.
    const env = { PATH: process.env.PATH, USER: 'retrial', HOME: this.folder, ...goRuntime };
    const server = spawnTethered(this.#argv(), { logFile, env });
    this.#process = server;
    await waitUntil('the Temporal server', async () => {
      const log = await readFile(logFile, 'utf8');
      if (!server.running) throw new Error(`Temporal's dev server did not start:\n${log.slice(-2000)}`);
      // It prints its addresses once the namespace and the search attributes exist.
      return log.includes(`:${this.innerUiPort}`) && log.includes('UI:');
    });
    void server.ended.then(() => this.#restart());
  }

  /** With no grace: SQLite loses nothing to a killed process, and a polite stop takes seconds. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#ui?.close();
    await this.#process?.stop(0);
  }

  async #restart(): Promise<void> {
    await sleep(200);
    if (!this.#stopped) await this.#start().catch(() => this.#restart());
  }

  #argv(): string[] {
    return [
      ...[this.program, 'server', 'start-dev', '--disable-config-file', '--disable-config-env'],
      ...['--ip', '127.0.0.1', '--port', `${this.port}`, '--ui-port', `${this.innerUiPort}`],
      ...['--db-filename', join(this.folder, 'temporal.db')],
      // NORMAL can lose the last commits in a power cut. That is safe: the store is the record.
      ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=NORMAL'],
      ...[...quickHops, smallCache].flatMap((setting) => ['--dynamic-config-value', setting]),
      ...Object.values(searchAttributeNames).flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
    ];
  }
}
