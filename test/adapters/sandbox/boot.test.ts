import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { lacksPrograms } from '../../support/programs.js';

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

it.skipIf(lacksPrograms('bwrap')).each([0, 300])(
  'a worker that is killed %i ms after starting bwrap, before it has mapped the user, leaves no process',
  async (delayMs) => {
    const marker = randomUUID();
    const worker = `const { BubblewrapInstance } = await import('./dist/adapters/sandbox/bubblewrap/instance.js');
      BubblewrapInstance.boot({ bwrap: process.env.BWRAP }, ['--setenv', 'MARKER', process.env.MARKER], {}, false);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${delayMs});
      process.kill(process.pid, 'SIGKILL');`;
    const env = { BWRAP: await requireProgram('bwrap', process.env), MARKER: marker };
    const killed = await execa(process.execPath, ['--input-type=module', '-e', worker], {
      env,
      reject: false,
    });
    expect(killed.signal).toBe('SIGKILL');
    await sleep(200);
    const left = () => readdirSync('/proc').filter((pid) => commandLineOf(pid).includes(marker));
    await expect.poll(left, { timeout: 30_000 }).toEqual([]);
  },
);
