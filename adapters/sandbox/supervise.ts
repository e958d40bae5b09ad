import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as os } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../domain/orchestration/faults.js';
import { Output } from './output.js';
import { type Pipe, takePipe } from './pipes.js';
import type { Command, Exit } from './sandbox.js';

const defaultMaxOutputBytes = 2 ** 20;
/** For a command that has stopped or killed the launcher's watch on its lifeline. */
const patienceMs = 1000;

export interface Launch {
  /** Runs launcher.sh, in whatever confines it. */
  argv: string[];
  env?: NodeJS.ProcessEnv;
  /** False when the launcher is within the command's reach, so that its death is the command's doing. */
  confined: boolean;
  /** Ends the command, where killing `argv` would not. */
  force?(): Promise<unknown>;
}

/** Runs a launcher to its end, and tells its failures from the command's. */
export async function supervise(launch: Launch, { signal, maxOutputBytes }: Command): Promise<Exit> {
  const keep = maxOutputBytes ?? defaultMaxOutputBytes;
  const [stdout, stderr] = [new Output(keep), new Output(keep)];
  const { child, pipes } = await start(launch);
  let started = false;
  pipes[0].on('data', (chunk: Buffer) => {
    stdout.add(started ? chunk : chunk.subarray(1));
    started = true;
  });
  // A container engine's warnings come before the mark, and are not the command's output.
  let ours = '';
  let marked = false;
  pipes[1].on('data', (chunk: Buffer) => {
    const from = marked ? 0 : chunk.indexOf(0) + 1;
    marked ||= from > 0;
    if (marked) stderr.add(chunk.subarray(from));
    else ours += chunk;
  });
  const drained = Promise.all(pipes.map((pipe) => new Promise((resolve) => pipe.once('close', resolve))));

  const killed = await runToEnd(child, launch, signal).finally(async () => {
    // Only an unconfined command can leave a process that still holds the pipes.
    await (launch.confined ? drained : Promise.race([drained, sleep(patienceMs, null, { ref: false })]));
    for (const pipe of pipes) pipe.destroy();
  });
  if (!killed && (!started || (launch.confined && child.signalCode))) {
    const why = started ? `was killed by ${child.signalCode}` : `did not start: ${ours.trim()}`;
    throw new Fault('infrastructure', `The sandbox ${why}`);
  }
  const code = child.signalCode ? 128 + os.signals[child.signalCode] : child.exitCode;
  const cutBytes = stdout.cutBytes + stderr.cutBytes;
  return { code: killed ? null : code, killed, stdout: stdout.text(), stderr: stderr.text(), cutBytes };
}

async function start({ argv, env = {} }: Launch): Promise<{ child: ChildProcess; pipes: [Socket, Socket] }> {
  const [out, err] = [await takePipe(), await takePipe()];
  const read = ({ reading }: Pipe): Socket => new Socket({ fd: reading, writable: false });
  const pipes: [Socket, Socket] = [read(out), read(err)];
  const ends = [out.writing, err.writing];
  const [program = '', ...args] = argv;
  try {
    return {
      child: spawn(program, args, { env, cwd: '/', detached: true, stdio: ['pipe', ...ends] }),
      pipes,
    };
  } finally {
    for (const end of ends) closeSync(end);
  }
}

/** Whether it had to be stopped. */
async function runToEnd(child: ChildProcess, launch: Launch, signal?: AbortSignal): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    child.stdin?.destroy();
    timer = setTimeout(async () => {
      await launch.force?.();
      child.kill('SIGKILL');
    }, patienceMs);
  };
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);
  try {
    await once(child, 'exit');
    return timer !== undefined;
  } finally {
    signal?.removeEventListener('abort', stop);
    clearTimeout(timer);
    child.stdin?.destroy();
    if (!launch.confined && child.pid) killGroup(child.pid);
  }
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // The launcher's own watch got there first.
  }
}
