/** Node's own pipes are sockets, on which a script's `> /dev/stderr` fails. These are real ones. */
import { constants, openSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { withScratch } from './scratch.js';

/** Making a pipe takes a `mkfifo` process, so one process makes this many. */
const batch = 32;

/** The descriptors of its two ends, which the caller of `takePipe` must close. */
export interface Pipe {
  reading: number;
  writing: number;
}

const spare: Pipe[] = [];
let making: Promise<void> | undefined;

export async function takePipe(): Promise<Pipe> {
  for (;;) {
    const pipe = spare.pop();
    if (pipe) return pipe;
    making ??= withScratch(tmpdir(), make).finally(() => {
      making = undefined;
    });
    await making;
  }
}

async function make(dir: string): Promise<void> {
  const paths = Array.from({ length: batch }, (_, at) => join(dir, String(at)));
  await execa('mkfifo', paths, { stdio: 'ignore' });
  for (const path of paths) {
    spare.push({
      reading: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      writing: openSync(path, 'w'),
    });
  }
}
