import { type ClientHttp2Session, connect } from 'node:http2';
import { Duplex, PassThrough, Readable, type Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { Fault } from '../../../domain/orchestration/faults.js';
import { messageOf } from '../../../domain/problems.js';
import type { FileEntry, RawPath } from '../sandbox.js';
import type { Channel } from './channel.js';
import type { Calls } from './helper.js';
import { lease, windowBytes } from './layout.js';

/** The worker's end of helper.ts. For as long as it is open, it keeps the pod alive. */
export class Helper {
  readonly #session: ClientHttp2Session;
  readonly #renewing: NodeJS.Timeout;

  constructor(private readonly channel: Channel) {
    const stdio = Duplex.from({ readable: channel.stdout, writable: channel.stdin }).on(
      'error',
      () => undefined,
    );
    this.#session = connect('http://helper', {
      createConnection: () => stdio,
      settings: { initialWindowSize: windowBytes },
      maxSessionMemory: 1000,
    });
    this.#session
      .on('error', () => undefined)
      .on('connect', () => this.#session.setLocalWindowSize(windowBytes));
    this.#renewing = setInterval(() => this.call('renew').catch(() => undefined), lease.renewMs).unref();
    void channel.ended.then(() => this.close());
  }

  async call<Name extends keyof Calls>(
    name: Name,
    ...[input]: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    const output = new PassThrough();
    const [reply] = await Promise.all([text(output), this.#request(name, asJson(input), output)]);
    return JSON.parse(reply);
  }

  put(dir: string, entries: FileEntry[], remove?: RawPath[]): Promise<void> {
    const files = entries.map(({ content, ...file }) => ({ ...file, base64: content.toString('base64') }));
    return this.call('put', { dir, files, remove });
  }

  /** Copies what a folder of the worker's holds into one of the pod's. */
  async upload(source: string, dir: string): Promise<void> {
    // Without this variable, the tar of macOS adds a file for each one's attributes.
    const options = { buffer: { stdout: false }, env: { COPYFILE_DISABLE: '1' } } as const;
    const tar = execa('tar', ['-cf', '-', '-C', source, '.'], options);
    const path = `unpack?dir=${encodeURIComponent(dir)}`;
    await Promise.all([tar, this.#request(path, tar.stdout, new PassThrough().resume())]).finally(() =>
      tar.kill(),
    );
  }

  /** Copies paths of the pod's volume into a folder of the worker's. */
  async download(paths: string[], folder: string): Promise<void> {
    const tar = execa('tar', ['-xpof', '-', '-C', folder]);
    await Promise.all([this.#request('pack', asJson(paths), tar.stdin), tar]);
  }

  close(): void {
    clearInterval(this.#renewing);
    this.#session.destroy();
    this.channel.close();
  }

  #request(path: string, input: Readable, output: Writable): Promise<void> {
    return new Promise((resolve, reject) => {
      const lost = (why = this.channel.complaint) => {
        output.end();
        reject(new Fault('infrastructure', `The sandbox's pod was lost: ${why || 'its connection closed'}`));
      };
      if (this.#session.destroyed) return lost();
      let failure: string | undefined;
      const stream = this.#session.request({ ':method': 'POST', ':path': `/${path}` });
      stream.on('trailers', (trailers) => {
        failure = decodeURIComponent(String(trailers.failure ?? ''));
      });
      stream.on('error', (error) => lost(this.channel.complaint || messageOf(error)));
      stream.on('close', () => {
        if (failure === undefined) lost();
        else if (failure) reject(new Error(failure));
        else resolve();
      });
      // A tar that has its archive may leave before the padding is written.
      input.pipe(stream).pipe(output.on('error', () => stream.resume()).on('close', () => stream.resume()));
    });
  }
}

function asJson(value: unknown): Readable {
  return Readable.from([Buffer.from(JSON.stringify(value ?? null))]);
}
