import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Meter } from '../../../activities/attempt/meter.js';
import { Journal, readTrace, writeTrace } from '../../../adapters/store/journal.js';
import { keyPart, keys } from '../../../adapters/store/keys.js';
import { openStore } from '../../../adapters/store/open-store.js';
import { billedIn } from '../../../adapters/store/side-journals.js';
import { Redactor } from '../../../domain/trace/redactor.js';
import { totalsOf } from '../../../domain/trace/totals.js';

const ref = { runId: 'r', case: 'a', variant: 'v', attempt: 1 };
const started = (resumed) => ({ type: 'try_started', worker: 'w', resumed });
const reply = (text, input) => ({
  type: 'model_call',
  model: 'm',
  text,
  toolCalls: [],
  tokens: { input, output: 0, cacheRead: 0, cacheWrite: 0 },
  usd: 1,
  ms: 1,
});

let dir;
let store;
const open = () => Journal.open(store, ref, new Redactor({}), new AbortController().signal);

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'retrial-journal-'));
  store = await openStore(dir, {});
});
afterEach(() => rm(dir, { recursive: true }));

it('shuts out a worker that was given up for dead, but keeps its bill', async () => {
  const zombie = await open();
  await zombie.append(started(false));
  const successor = await open();
  await successor.append(started(true));
  await expect(zombie.append(reply('stale', 7))).rejects.toMatchObject({ kind: 'worker_lost' });
  await successor.append(reply('fresh', 100));

  const trace = await readTrace(store, ref);
  expect(trace.map(({ type, text }) => text ?? type)).toEqual([
    'try_started',
    'try_started',
    'fresh',
    'late_call',
  ]);
  expect(totalsOf(trace).agent).toMatchObject({ input: 107, usd: 2 });
  await writeTrace(store, ref, trace);
  expect(await readTrace(store, ref)).toEqual(trace);
});

it('keeps a lost try in the trace and in the cost', async () => {
  for (const input of [100, 50]) {
    const journal = await open();
    await journal.append(started(false));
    await journal.append(reply('', input));
  }
  expect(totalsOf(await readTrace(store, ref))).toMatchObject({
    tries: 2,
    agent: { input: 150, replayed: 0 },
  });
});

async function opening() {
  const journal = await open();
  journal.holdOpening();
  await journal.append(started(false));
  await journal.append({ type: 'prompt', role: 'user', text: 'Why?' });
  return journal;
}

it('stores held events with the first reply, and reads them past a trace that was cut short', async () => {
  const journal = await opening();
  await journal.append(reply('So', 7));
  await journal.append({ type: 'prompt', role: 'user', text: 'Go on' });
  expect(await store.list(keys.journal(ref))).toEqual([keys.event(ref, 0), keys.event(ref, 3)]);
  for (const length of [0, 1, 2, 3, 4]) {
    await writeTrace(store, ref, journal.events.slice(0, length));
    expect(await readTrace(store, ref)).toEqual(journal.events);
  }
});

it('stores held events by themselves where the reply is slow', async () => {
  const journal = await opening();
  await expect.poll(() => readTrace(store, ref), { timeout: 60_000 }).toHaveLength(2);
  await journal.append(reply('So', 7));
  expect(await readTrace(store, ref)).toEqual(journal.events);
});

it('lets one of two tries that hold their events go on, and bills both', async () => {
  const [zombie, successor] = [await opening(), await opening()];
  await successor.append(reply('fresh', 100));
  await expect(zombie.append(reply('stale', 7))).rejects.toMatchObject({ kind: 'worker_lost' });
  const trace = await readTrace(store, ref);
  expect(trace.map(({ type }) => type)).toEqual(['try_started', 'prompt', 'model_call', 'late_call']);
  expect(totalsOf(trace).agent.input).toBe(107);
});

/** A try whose store fails once, just before or after it takes a write to a key with this part. The try is interrupted meanwhile. */
function interruptedAt(part, when) {
  const interruption = new AbortController();
  const putIfAbsent = async (key, body) => {
    if (interruption.signal.aborted || !key.includes(part)) return store.putIfAbsent(key, body);
    if (when === 'after') await store.putIfAbsent(key, body);
    interruption.abort();
    throw new Error('The store is away');
  };
  return Journal.open({ ...store, putIfAbsent }, ref, new Redactor({}), interruption.signal);
}

describe('a try that is interrupted while the store is away', () => {
  const billed = async () => totalsOf(await readTrace(store, ref)).agent.input;

  it.each([
    ['marking the attempt as paid', '/paid/', false],
    ['journalling the reply', '/000001', false],
    ['keeping the bill, after another took over', '/late/', true],
  ])('still bills a reply that it lost in %s', async (_, part, isReplaced) => {
    const journal = await interruptedAt(part, 'before');
    await journal.append(started(false));
    if (isReplaced) await (await open()).append(started(true));
    await expect(journal.append(reply('paid for', 7))).rejects.toThrow('The store is away');
    await expect.poll(billed, { timeout: 60_000 }).toBe(7);
    expect(await store.has(keys.mark(ref, 'late'))).toBe(true);
  });

  it('bills once a reply that the store took before it failed', async () => {
    const [taken, lost] = [await interruptedAt('/000001', 'after'), await interruptedAt('/paid/', 'before')];
    await taken.append(started(false));
    await expect(taken.append(reply('taken', 7))).rejects.toThrow('The store is away');
    // This bill is offered after the first, so its arrival shows that the first has had its turn.
    await expect(lost.append(reply('lost', 100))).rejects.toThrow('The store is away');
    await expect.poll(billed, { timeout: 60_000 }).toBeGreaterThanOrEqual(107);
    expect(await billed()).toBe(107);
  });
});

it('bills a call once, though both its own write and a late one reached the store', async () => {
  const journal = await open();
  const late = { ...(await journal.append(reply('', 7))), type: 'late_call', by: 'agent' };
  for (const id of ['a', 'b']) await store.put(keys.lateEvent(ref, id), JSON.stringify(late));
  const trace = await readTrace(store, ref);
  expect(trace).toHaveLength(3);
  expect(totalsOf(trace).agent).toMatchObject({ calls: 1, input: 7, usd: 1 });
});

it('bills a journal once though it is named twice, and gives no price where one is damaged', async () => {
  await (await open()).append(reply('', 7));
  expect(await billedIn(store, [ref, { ...ref }], undefined)).toMatchObject({ calls: 1, usd: 1 });
  const damaged = { ...ref, case: 'damaged' };
  await store.put(keys.event(damaged, 0), '{"format":');
  expect(await billedIn(store, [ref, damaged], undefined)).toMatchObject({
    calls: 1,
    usd: null,
    knownUsd: 1,
  });
});

it('spends none of a budget on the late call of a try that stored nothing else', async () => {
  const stamp = { format: 1, seq: 2, try: 1, at: '2026-01-01T00:00:00.000Z', clockMs: 0 };
  const late = { ...reply('', 7), ...stamp, type: 'late_call', by: 'agent' };
  await store.put(keys.lateEvent(ref, 'a'), JSON.stringify(late));
  const journal = await open();
  await journal.append(started(false));
  const meter = new Meter({ time: '1m', tokens: 5 }, 0, { journal, signal: new AbortController().signal });
  expect(meter.forbids('model')).toBeUndefined();
  await journal.append(reply('', 7));
  expect(meter.forbids('model')).toMatchObject({ budget: 'tokens' });
});

it('says so when a newer version wrote a record', async () => {
  await store.put(keys.event(ref, 0), '{"format":2}');
  await expect(readTrace(store, ref)).rejects.toThrow('a newer Retrial wrote it');
});

it('gives any two ids different keys, inside the store, on a file system that ignores case too', () => {
  const ids = [
    'a',
    'A',
    'a/b',
    'a-b',
    'a b',
    '..',
    '../x',
    '.',
    'é',
    'è',
    'x'.repeat(200),
    `${'x'.repeat(199)}y`,
  ];
  const parts = ids.map((id) => keyPart(id).toLowerCase());
  expect(new Set(parts).size).toBe(ids.length);
  for (const part of parts) expect(part).toMatch(/^[\w-][\w.~-]{0,99}$/);
});
