import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Fault } from '../../../domain/orchestration/faults.js';
import { unlessAborted } from '../instance.js';
import { inside } from '../mounts.js';
import { Output } from '../output.js';
import {
  commandScript,
  defaultMaxOutputBytes,
  killTimeoutMs,
  type LaunchFailure,
  plainEnv,
} from '../run-command.js';
import type { Command, Exit } from '../sandbox.js';
import type { Channel } from './channel.js';
import type { Helper } from './helper-client.js';
import { folders, workdir } from './layout.js';
import type { Pod } from './pod.js';

export interface LivePod {
  pod: Pod;
  helper: Helper;
}

const defaults = { ...plainEnv, HOME: inside.home, USER: 'agent', TMPDIR: '/tmp' };
/** How long the last output of a killed command may take to arrive. */
const lastOutputMs = 2000;

/**
 * A cluster reports an exit only once nothing holds the command's output open, which a background process may do for
 * ever. So the shell marks the end of both streams itself, with a word that it read from the worker and that no command knows.
 */
const wrapper = `read -r end_mark || exit 1
unset KUBERNETES_PORT KUBERNETES_SERVICE_HOST KUBERNETES_SERVICE_PORT KUBERNETES_SERVICE_PORT_HTTPS
. ${inside.jobs}/launcher.sh
code=$?
printf '%s%03d' "$end_mark" $code
printf '%s000' "$end_mark" >&4
exit $code`;

export async function runInPod(live: LivePod, command: Command): Promise<Exit | LaunchFailure> {
  const job = `job-${randomBytes(8).toString('hex')}`;
  await live.helper.put(folders.jobs, [
    { path: `${job}/stdin`, type: 'file', content: Buffer.from(command.stdin ?? '') },
    {
      path: `${job}/command.sh`,
      type: 'file',
      content: Buffer.from(commandScript(command, workdir, defaults)),
    },
  ]);
  const argv = [
    '/bin/sh',
    '-c',
    wrapper,
    `${inside.jobs}/launcher.sh`,
    `${inside.jobs}/${job}`,
    '--container',
  ];
  const shell = live.pod.exec('sandbox', argv);
  const exit = await follow(live, shell, command).finally(() => shell.close());
  // This also shows that the pod is still there, so that its loss is never taken for the command's failure.
  await live.helper.call('removeJob', job);
  return exit;
}

async function follow({ pod }: LivePod, shell: Channel, command: Command): Promise<Exit | LaunchFailure> {
  const maxBytes = command.maxOutputBytes ?? defaultMaxOutputBytes;
  const endMark = randomBytes(16).toString('hex');
  const stdout = new MarkedStream(shell.stdout, '\n', endMark, maxBytes);
  const stderr = new MarkedStream(shell.stderr, '\0', endMark, maxBytes);
  shell.stdin.write(`${endMark}\n\n`);
  const closed = shell.ended.then((code) => nextTurn(code));
  const marked = Promise.all([stdout.ended, stderr.ended]).then(([code]) => code);
  const exited = Promise.race([marked, closed]).then((code) => ({ code }));

  const ending = await unlessAborted(exited, command.signal);
  if (!ending || command.endsItsProcesses) {
    const pid = Promise.race([stdout.began, closed]).then(() => stdout.preamble);
    if (!(await unlessAborted(killTree(pod, pid), AbortSignal.timeout(killTimeoutMs))))
      await pod.restartSandbox();
    await unlessAborted(exited, AbortSignal.timeout(lastOutputMs));
  }
  if (ending && !stdout.hasBegun) return { failure: stderr.preamble || shell.complaint || stdout.preamble };
  if (ending && !stdout.hasEnded) {
    // The command swallowed the mark, or the shell was killed: by the command, for want of memory, or with its pod.
    await pod.checkPresent();
    if (ending.code === undefined)
      throw new Fault('infrastructure', "The connection to the sandbox's pod broke");
  }
  const [out, err] = [stdout.finish(), stderr.finish()];
  return {
    code: ending?.code ?? null,
    killed: !ending,
    stdout: out.text(),
    stderr: err.text(),
    cutBytes: out.cutBytes + err.cutBytes,
    stderrCutBytes: err.cutBytes || undefined,
  };
}

async function killTree(pod: Pod, launcherPid: Promise<string>): Promise<boolean> {
  const pid = await launcherPid;
  if (!/^\d+$/.test(pid) || Number(pid) < 2) return false;
  const killer = pod.exec('sandbox', ['/bin/sh', `${inside.jobs}/kill-tree.sh`, pid]);
  return (await killer.ended) === 0;
}

/** One of a command's two streams. Its output lies between the launcher's mark, and the end mark with three digits after it. */
class MarkedStream {
  readonly began: Promise<void>;
  /** The digits. */
  readonly ended: Promise<number>;
  hasBegun = false;
  hasEnded = false;
  /** What came before the launcher's mark: on stdout, its process id. */
  preamble = '';
  readonly #output: Output;
  /** The last bytes, which may turn out to be the start of the end mark. */
  #held: Buffer = Buffer.alloc(0);

  constructor(stream: Readable, startMark: string, endMark: string, maxBytes: number) {
    this.#output = new Output(maxBytes);
    const markBytes = endMark.length + 3;
    let begin = (): void => undefined;
    this.began = new Promise((resolve) => {
      begin = resolve;
    });
    this.ended = new Promise((end) => {
      stream.on('data', (chunk: Buffer) => {
        if (this.hasEnded) return;
        const from = this.hasBegun ? -1 : chunk.indexOf(startMark);
        if (!this.hasBegun) {
          this.preamble = (this.preamble + (from < 0 ? chunk : chunk.subarray(0, from))).slice(-2000);
          if (from < 0) return;
          this.hasBegun = true;
          begin();
        }
        const bytes = Buffer.concat([this.#held, chunk.subarray(from + 1)]);
        const at = bytes.indexOf(endMark);
        const certain = at < 0 ? Math.max(0, bytes.length - markBytes) : at;
        this.#output.add(bytes.subarray(0, certain));
        this.#held = bytes.subarray(certain);
        this.hasEnded = at >= 0 && this.#held.length >= markBytes;
        if (this.hasEnded) end(Number(this.#held.toString('latin1', endMark.length, markBytes)));
      });
    });
  }

  finish(): Output {
    if (!this.hasEnded) this.#output.add(this.#held);
    return this.#output;
  }
}
