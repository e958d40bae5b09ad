import { existsSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { openLayer, pruneLayers } from '../../../adapters/store/layers.js';

const home = mkdtempSync(join(tmpdir(), 'layers-'));
const services = await openServices({ RETRIAL_HOME: home });
afterAll(() => rmSync(home, { recursive: true }));

const open = (id) =>
  openLayer(services, id, async (dir) => writeFileSync(join(dir, 'file'), id), new AbortController().signal);

test('a layer whose record is damaged is made again', async () => {
  await services.store.put(keys.layer('damaged', 'layer.json'), '{"form');
  expect(readFileSync(join(await open('damaged'), 'file'), 'utf8')).toBe('damaged');
});

test('prune frees the unpacked layers too, but none that an attempt may be using', async () => {
  const dirs = [await open('old'), await open('used')];
  for (const dir of dirs) utimesSync(dir, 0, 0);
  await open('used');
  const soon = new Date(Date.now() + 1000).toISOString();
  await pruneLayers(services, soon, true);
  expect(dirs.map((dir) => existsSync(dir))).toEqual([true, true]);
  await pruneLayers(services, soon);
  expect(dirs.map((dir) => existsSync(dir))).toEqual([false, true]);
});
