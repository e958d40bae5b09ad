import { PassThrough } from 'node:stream';
import type { Exec, V1Status } from '@kubernetes/client-node';
import { messageOf } from '../../../domain/problems.js';

type Socket = Awaited<ReturnType<Exec['exec']>>;

/** Load balancers close a connection that is silent for a minute. */
const pingMs = 15_000;
/** A connection that brings nothing for this many pings is dead, though nothing has closed it. */
const mostMissedPings = 8;

/** The standard streams of one process in a pod. They pass through the cluster's API, so the worker needs no route to the pod. */
export class Channel {
  readonly stdin = new PassThrough();
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  /** Its exit status, or undefined where it never started or the connection ended first. It never rejects. */
  readonly ended: Promise<number | undefined>;
  /** Why it failed, as far as is known: what the cluster said, or the end of its stderr. */
  complaint = '';
  #socket: Socket | undefined;
  #isClosed = false;

  constructor(open: (channel: Channel, onStatus: (status: V1Status) => void) => Promise<Socket>) {
    this.stderr.on('data', (chunk: Buffer) => {
      this.complaint = (this.complaint + chunk.subarray(-1000)).slice(-1000);
    });
    for (const stream of [this.stdin, this.stdout, this.stderr]) stream.on('error', () => undefined);
    this.ended = this.#follow(open).catch((error: unknown) => {
      this.complaint = (error as { message?: string }).message ?? messageOf(error);
      return undefined;
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#socket?.terminate();
  }

  async #follow(open: ConstructorParameters<typeof Channel>[0]): Promise<number | undefined> {
    let status: V1Status | undefined;
    const socket = await open(this, (received) => {
      status = received;
    });
    this.#socket = socket;
    let missed = 0;
    const heard = () => {
      missed = 0;
    };
    socket.on('pong', heard).on('message', heard);
    const pinging = setInterval(
      () => (++missed > mostMissedPings ? socket.terminate() : socket.ping()),
      pingMs,
    );
    if (this.#isClosed) socket.terminate();
    await new Promise((resolve) => socket.once('close', resolve));
    clearInterval(pinging);
    return status && this.#codeIn(status);
  }

  #codeIn({ status, details, message = '' }: V1Status): number | undefined {
    if (status === 'Success') return 0;
    const code = details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message;
    if (code !== undefined) return Number(code);
    this.complaint = message;
    return undefined;
  }
}
