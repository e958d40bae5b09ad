import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { processesWith } from '../../pipeline/scene.js';
import { lacksPrograms } from '../../support/programs.js';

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
    await expect.poll(() => processesWith(marker), { timeout: 30_000 }).toEqual([]);
  },
);
