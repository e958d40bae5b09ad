import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { once } from '../../../adapters/store/once.js';
import { openStore } from '../../../adapters/store/open-store.js';
import { folders } from '../sandbox/scene.js';

const folder = folders();
const options = { signal: new AbortController().signal, staleMs: 2000 };

test.each([
  ['has died', (store) => store.put('work.lease-0', 'never renewed')],
  [
    'has failed',
    (store) => once(store, 'work', z.any(), () => Promise.reject(new Error('no')), options).catch(() => {}),
  ],
])(
  'when the first worker %s, one of the others does the work, though it outlasts a lease',
  async (_, first) => {
    const store = await openStore(folder(), {});
    await first(store);
    let made = 0;
    const make = () => sleep(3000, { by: ++made });
    const records = await Promise.all([1, 2, 3, 4].map(() => once(store, 'work', z.any(), make, options)));
    expect([made, records]).toEqual([1, Array(4).fill({ by: 1 })]);
  },
);
