import { afterAll, beforeAll, expect, it } from 'vitest';
import { cardOf, cards, eventually, gate, right, scene } from './scene.js';

let s: Awaited<ReturnType<typeof scene>>;

beforeAll(async () => {
  s = await scene({ 'cards.yaml': cards(4), 'many.yaml': cards(11) });
});
afterAll(() => s?.close());

const start = (id, fields = {}) =>
  s.ok('POST', '/runs', {
    id,
    suite: s.suite({ agent: id }, { name: id, concurrency: 1, ...fields }),
    folder: s.dir,
  });
const called = (model, times) => eventually(() => expect(s.calls(model)).toHaveLength(times));

it('pauses, lets the attempt under way finish, and continues at a new concurrency', async () => {
  const [first, rest] = [gate(), gate()];
  s.scripts.steered = (request) => (cardOf(request) === 'c1' ? first : rest).opened.then(() => right);
  await start('steered');
  await called('steered', 1);
  expect(await s.json('pause', 'steered')).toMatchObject({
    state: 'paused',
    reason: 'Paused by an operator',
  });
  first.open();
  await s.reaches('steered', ({ tally, running }) => tally.pass === 1 && running.length === 0);
  expect(s.calls('steered')).toHaveLength(1);

  expect(await s.json('continue', 'steered', '--concurrency', 2)).toMatchObject({
    state: 'running',
    concurrency: 2,
  });
  await called('steered', 3);
  expect((await s.ok('GET', '/runs/steered')).running).toHaveLength(2);
  expect((await s.ok('PATCH', '/runs/steered', { concurrency: 3 })).concurrency).toBe(3);
  await called('steered', 4);
  rest.open();
  await s.finished('steered');
  expect(await s.call('POST', '/runs/steered/pause')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('not under way') },
  });
});

it('pauses itself at its cap, and goes on only when that is raised', async () => {
  await start('capped', { maxUsd: 2 });
  const paused = await s.reaches('capped', ({ state }) => state === 'paused');
  expect(paused).toMatchObject({ reason: 'It has spent $2.00, and its cap is $2', tally: { pass: 2 } });
  expect(await s.call('POST', '/runs/capped/continue')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('raise its cap') },
  });
  expect(await s.call('POST', '/runs/capped/reruns')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('has not ended') },
  });
  await s.ok('POST', '/runs/capped/continue', { maxUsd: 10 });
  expect((await s.finished('capped')).tally.usd).toBe(4);
});

it('pauses itself when its provider keeps failing', async () => {
  s.scripts.down = () => ({ status: 500, error: 'Out of order' });
  await start('down', { cases: 'many.yaml' });
  const paused = await s.reaches('down', ({ state }) => state === 'paused');
  expect(paused).toMatchObject({
    reason: expect.stringMatching(/failed 10 attempts in a row.*Out of order/),
    tally: { error: 10 },
  });
  s.scripts.down = () => right;
  await s.ok('POST', '/runs/down/continue');
  expect((await s.finished('down')).tally).toMatchObject({ pass: 1, error: 10 });
});

it('cancels a run, and resumes it from what it had finished', async () => {
  s.scripts.halted = (request) => (cardOf(request) === 'c1' ? right : gate().opened);
  await start('halted');
  await called('halted', 2);
  expect(await s.ok('POST', '/runs/halted/cancel')).toMatchObject({ state: 'cancelled', tally: { pass: 1 } });
  s.scripts.halted = () => right;
  await s.ok('POST', '/runs/halted/resume');
  await s.finished('halted');
  expect(s.calls('halted').map(cardOf)).toEqual(['c1', 'c2', 'c2', 'c3', 'c4']);
});

it("starts the longest attempts first, by an earlier run's times", async () => {
  const suite = s.suite({ agent: 'timed' }, { name: 'timed', concurrency: 1 });
  const { runId } = await s.complete('/runs', { suite, folder: s.dir });
  const { items } = await s.ok('GET', `/runs/${runId}/attempts`);
  const shortestFirst = items.sort((a, b) => a.ms - b.ms);
  const all = cards(4);
  await s.write({ 'timed.yaml': shortestFirst.map((result) => all.find(({ id }) => id === result.case)) });
  await s.complete('/runs', { suite: { ...suite, cases: 'timed.yaml' }, folder: s.dir });
  const earlierTimes = s
    .calls('timed')
    .slice(4)
    .map((request) => items.find((result) => result.case === cardOf(request)).ms);
  expect(earlierTimes).toEqual(shortestFirst.map(({ ms }) => ms).reverse());
});
