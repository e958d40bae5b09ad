/**
 * The program that runs in a pod's relay container, where no command can reach it, and works on the pod's files for the
 * worker. It serves HTTP/2 on its standard streams.
 */
import { execFile, spawn } from 'node:child_process';
import { getServers } from 'node:dns';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { createServer, type ServerHttp2Stream } from 'node:http2';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { Duplex, PassThrough, type Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { FileEntry, RawPath } from '../sandbox.js';
import { listChanges, readFiles, writeFiles } from '../workspace-files.js';
import { folders, lease, volume, windowBytes } from './layout.js';

export type PackedFile = Omit<FileEntry, 'content'> & { base64: string };

const probeMs = 1000;

const calls = {
  renew: () => writeFile(lease.renewed, ''),

  async put({ dir, files, remove }: { dir: string; files: PackedFile[]; remove?: RawPath[] }) {
    const entries = files.map(({ base64, ...file }) => ({ ...file, content: Buffer.from(base64, 'base64') }));
    await writeFiles(dir, entries, { remove });
  },

  async get(paths: RawPath[]): Promise<PackedFile[]> {
    const files = await readFiles(folders.workspace, paths);
    return files.map(({ content, ...file }) => ({ ...file, base64: content.toString('base64') }));
  },

  changes: () => listChanges({ dir: folders.workspace, written: folders.workspace, base: folders.base }),

  async fillWorkspace() {
    await promisify(execFile)('cp', ['-RPp', `${folders.base}/.`, folders.workspace]);
  },

  removeJob: (name: string) => rm(`${folders.jobs}/${name}`, { recursive: true, force: true }),

  interfacesUp: async () =>
    Object.entries(networkInterfaces()).flatMap(([name, addresses]) =>
      addresses?.some(({ internal }) => !internal) ? [name] : [],
    ),

  /** Which of the two servers that every pod is told of it can connect to: the cluster's API and its DNS. */
  async serversReached() {
    const { KUBERNETES_SERVICE_HOST: api, KUBERNETES_SERVICE_PORT: apiPort } = process.env;
    const targets = [
      { host: api, port: Number(apiPort) },
      { host: getServers()[0], port: 53 },
    ];
    const reached = targets.map(async ({ host, port }) => {
      if (!host) return [];
      const socket = connect({ host, port, signal: AbortSignal.timeout(probeMs) });
      const outcome = once(socket, 'connect').then(
        () => [`${host}:${port}`],
        () => [],
      );
      return outcome.finally(() => socket.destroy());
    });
    return (await Promise.all(reached)).flat();
  },
};

export type Calls = typeof calls;

async function tar(args: string[], input?: Readable, output?: ServerHttp2Stream): Promise<void> {
  const child = spawn('tar', args);
  input?.pipe(child.stdin.on('error', () => undefined));
  if (output) child.stdout.pipe(output, { end: false });
  const [said, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  // What follows an archive's end is padding, which tar may leave unread.
  input?.unpipe().resume();
  if (code !== 0) throw new Error(`tar exited with ${code}: ${said.slice(-500)}`);
}

/** Reading the stream itself to its end would destroy it, and the reply with it. */
function inputOf(stream: Readable): Promise<unknown> {
  return json(stream.pipe(new PassThrough()));
}

async function serve(stream: ServerHttp2Stream, url: URL): Promise<void> {
  const name = url.pathname.slice(1);
  if (name === 'unpack') {
    const dir = String(url.searchParams.get('dir'));
    await mkdir(dir, { recursive: true });
    await tar(['-xpo', '-f', '-', '-C', dir], stream);
  } else if (name === 'pack') {
    const paths = (await inputOf(stream)) as string[];
    await promisify(execFile)('chmod', ['-R', 'u+rwX', folders.home, folders.workspace]);
    await tar(['-c', '-f', '-', '-C', volume, ...paths], undefined, stream);
  } else {
    const call = calls[name as keyof Calls] as (input: unknown) => Promise<unknown>;
    stream.write(JSON.stringify((await call(await inputOf(stream))) ?? null));
  }
}

process.on('exit', () => writeFileSync(lease.over, ''));
process.stdin.on('end', () => process.exit());

createServer({ settings: { initialWindowSize: windowBytes }, maxSessionMemory: 1000 })
  .on('session', (session) => session.setLocalWindowSize(windowBytes))
  .on('stream', async (stream, headers) => {
    // A failure comes in a trailer, since an archive may be half sent by then.
    const trailers = { failure: '' };
    stream.on('error', () => undefined).on('wantTrailers', () => stream.sendTrailers(trailers));
    stream.respond({}, { waitForTrailers: true });
    await serve(stream, new URL(String(headers[':path']), 'http://helper')).catch((error: Error) => {
      trailers.failure = encodeURIComponent(Buffer.from(error.message.slice(0, 1000)).toString());
    });
    stream.resume().end();
  })
  .emit('connection', Duplex.from({ readable: process.stdin, writable: process.stdout }));
