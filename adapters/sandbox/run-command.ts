import type { ChildProcess } from 'node:child_process';
import { closeSync } from 'node:fs';
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { constants as os } from 'node:os';
import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { exitOf, type Instance, unlessAborted } from './instance.js';
import { Output } from './output.js';
import { takePipe } from './pipes.js';
import type { Command, Exit } from './sandbox.js';
import { shellQuote } from './shell-quote.js';

export const defaultMaxOutputBytes = 2 ** 20;
/** If killing one command takes longer than this, the whole instance is ended. */
export const killTimeoutMs = 15_000;
export const plainEnv = { LANG: 'C.UTF-8', TERM: 'dumb' } as const;

export const neverStarted: Exit = { code: null, killed: true, stdout: '', stderr: '', cutBytes: 0 };

export type Launchable = Omit<Instance, 'forward'>;

export interface Place {
  jobsDir: string;
  workdir: string;
  /** The command is to have no `LANG` or `TERM` but the instance's. */
  hasOwnEnv?: boolean;
  /** It runs as neither the worker's user nor root, so the files that describe it must be readable by all. */
  isForOtherUser?: boolean;
}

/** The launcher never got as far as the command. */
export interface LaunchFailure {
  failure: string;
}

/**
 * Runs a command in an instance. Files in `jobsDir` describe it, not arguments, so that its variables show in no
 * process list and cannot steer the programs that enter the sandbox.
 */
export async function runCommand(
  instance: Launchable,
  command: Command,
  { jobsDir, workdir, hasOwnEnv, isForOtherUser }: Place,
): Promise<Exit | LaunchFailure> {
  const dir = await mkdtemp(join(jobsDir, 'job-'));
  try {
    await Promise.all([
      writeFile(join(dir, 'stdin'), command.stdin ?? ''),
      writeFile(
        join(dir, 'command.sh'),
        commandScript(command, workdir, { ...(!hasOwnEnv && plainEnv), ...instance.env }),
      ),
    ]);
    if (isForOtherUser)
      await Promise.all(['.', 'stdin', 'command.sh'].map((name) => chmod(join(dir, name), 0o755)));
    return await launch(instance, join(instance.jobsDir, basename(dir)), command);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

export function commandScript(
  { argv, env }: Command,
  workdir: string,
  defaults: Record<string, string>,
): string {
  const exports = Object.entries({ ...defaults, ...env })
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  const script = [
    `cd ${shellQuote(workdir)} || exit 126`,
    ...exports,
    `exec ${argv.map(shellQuote).join(' ')}`,
  ].join('\n');
  // A shell would drop the byte and run something else than was asked.
  return script.includes('\0') ? 'echo "A command cannot contain a NUL byte" >&2; exit 126' : script;
}

async function launch(instance: Launchable, job: string, command: Command): Promise<Exit | LaunchFailure> {
  const maxBytes = command.maxOutputBytes ?? defaultMaxOutputBytes;
  const [out, err] = [await takePipe(), await takePipe()];
  const [stdout, stderr] = [new Stream(out.reading, '\n', maxBytes), new Stream(err.reading, '\0', maxBytes)];
  let shell: ChildProcess;
  try {
    const args = [join(instance.jobsDir, 'launcher.sh'), job, ...(instance.launcherFlags ?? [])];
    shell = instance.spawnShell(args, ['pipe', out.writing, err.writing]);
  } finally {
    closeSync(out.writing);
    closeSync(err.writing);
  }
  const exited = exitOf(shell).then(() => true);
  shell.stdin?.on('error', () => undefined).write('\n');

  const killed = !(await unlessAborted(exited, command.signal));
  if (killed || command.endsItsProcesses) {
    const pid = Promise.race([stdout.marked, exited.then(pipesRead)]).then(() => stdout.preamble);
    await killTree(instance, shell, pid, exited);
  }
  shell.stdin?.destroy();
  await pipesRead();
  stdout.discardRest();
  stderr.discardRest();

  if (!killed) await instance.checkHealth(shell);
  if (!killed && !stdout.isMarked) return { failure: stderr.preamble || stdout.preamble };
  const code = shell.signalCode ? 128 + os.signals[shell.signalCode] : shell.exitCode;
  return {
    code: killed ? null : code,
    killed,
    stdout: stdout.output.text(),
    stderr: stderr.output.text(),
    cutBytes: stdout.output.cutBytes + stderr.output.cutBytes,
    stderrCutBytes: stderr.output.cutBytes || undefined,
  };
}

/**
 * A background process may hold a command's pipes open for ever, so their end cannot be awaited. What was written
 * before the command exited is in them already, and one whole turn of the event loop reads it.
 */
async function pipesRead(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Where the command has made the sandbox unable to kill it, as by using up its processes, the instance ends. */
async function killTree(
  instance: Launchable,
  shell: ChildProcess,
  launcherPid: Promise<string>,
  exited: Promise<unknown>,
): Promise<void> {
  const kill = async (): Promise<boolean> => {
    const pid = await launcherPid;
    if (!/^\d+$/.test(pid) || Number(pid) < 2) return false;
    const killer = instance.spawnShell([join(instance.jobsDir, 'kill-tree.sh'), pid], 'ignore');
    await exitOf(killer);
    if (killer.exitCode !== 0) return false;
    // nsenter suspends itself when its child is suspended, and would never see it die.
    shell.kill('SIGCONT');
    await exited;
    return true;
  };
  if (await unlessAborted(kill(), AbortSignal.timeout(killTimeoutMs))) return;
  await instance.end();
  shell.kill('SIGKILL');
  await exited;
}

/** One of a command's two pipes. The launcher writes a mark to each, and the command's output comes after it. */
class Stream {
  readonly output: Output;
  readonly marked: Promise<void>;
  isMarked = false;
  /** What came before the mark: the launcher's process id on stdout, and a container engine's warnings on stderr. */
  preamble = '';
  readonly #pipe: Socket;

  constructor(fd: number, mark: string, maxBytes: number) {
    this.output = new Output(maxBytes);
    this.#pipe = new Socket({ fd, writable: false });
    this.marked = new Promise((resolve) => {
      this.#pipe.on('data', (chunk: Buffer) => {
        if (this.isMarked) return this.output.add(chunk);
        const at = chunk.indexOf(mark);
        this.preamble = (this.preamble + (at < 0 ? chunk : chunk.subarray(0, at))).slice(-2000);
        if (at < 0) return;
        this.isMarked = true;
        this.output.add(chunk.subarray(at + 1));
        resolve();
      });
    });
  }

  /** Keeps background processes from blocking or dying when they print. The pauses keep `yes &` from busying the worker. */
  discardRest(): void {
    const pipe = this.#pipe.removeAllListeners('data').unref();
    pipe.on('data', () => {
      pipe.pause();
      setTimeout(() => pipe.resume(), 5).unref();
    });
  }
}
