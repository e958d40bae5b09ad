import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { leaveLateBill } from '../../support/late-bill.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { act, cardIn, grep, inLogs, jsonl, logs, thread, worldFiles } from './support/world.js';

const confirmed = (more = {}) =>
  JSON.stringify({
    confirmed: true,
    confirmation: 'it was never approved',
    verdict: 'User Error',
    evidence: [{ ...inLogs, query: 'refused' }],
    ...more,
  });

/** What the model says of each thread, newest first. */
const replies = {
  good: confirmed(),
  again: confirmed({ evidence: [{ ...inLogs, query: 'order=7' }] }),
  guess: JSON.stringify({ confirmed: false, reason: 'It trails off' }),
  misquoted: confirmed({ confirmation: 'root cause confirmed' }),
  gone: confirmed({ evidence: [{ ...inLogs, query: 'order=99', contains: 'order=99' }] }),
  hindsight: confirmed({ evidence: [{ ...inLogs, query: 'root cause', contains: 'root cause' }] }),
  bare: confirmed({ evidence: [] }),
  babble: 'What a thread!',
  last: confirmed({ verdict: 'unknown', evidence: [] }),
};

const threads = [
  ...Object.keys(replies).map((id, at) =>
    thread(
      id,
      `2025-03-04T12:${59 - at}:00Z`,
      `[${id}] Can't submit: "why?"`,
      'Checked: it was never approved.',
    ),
  ),
  thread('silent', '2025-03-01T12:00:00Z', 'Anyone?'),
];

let model;
let p;
let mined;
let onRequest;
const mine = ['mine', 'suite.yaml', '--model', 'writer', '--out', 'cards/mined.yaml'];
const callsOn = (id) => model.requests.filter((request) => cardIn(request) === id).length;
const written = async () =>
  parseAllDocuments(await readFile(join(p.dir, 'cards/mined.yaml'), 'utf8')).map((each) => each.toJS());

beforeAll(async () => {
  let first;
  model = await scriptedModel(async (request) => {
    // The first command dies with this thread's first reply and tool result paid for.
    if (cardIn(request) === 'last' && request.turn === 1 && first.kill('SIGKILL')) await first;
    await onRequest?.(request);
    return act(request, [grep('order=7')], replies[cardIn(request)]);
  });
  p = await project({
    ...worldFiles,
    'threads.jsonl': jsonl(threads),
    'suite.yaml': {
      cases: 'cards',
      concurrency: 1,
      sources: { logs },
      threads: { path: 'threads.jsonl' },
      models: { writer: model.spec() },
      variants: [{ id: 'agent', model: 'writer' }],
    },
  });
  first = p.cli(...mine);
  const { signal, stderr } = await first;
  expect(signal, stderr).toBe('SIGKILL');
  mined = await p.json(...mine);
});
afterAll(() => Promise.all([p?.close(), model?.close()]));

describe('retrial mine', () => {
  it("writes a card with the reporter's own words, its date, its thread and its author", async () => {
    expect(await written()).toMatchObject([
      {
        report: `[good] Can't submit: "why?"`,
        reported_at: '2025-03-04T12:59:00.000Z',
        expected_verdict: 'user_error',
        expected_evidence: [{ ...inLogs, query: 'refused' }],
        resolution: 'good',
        author: 'openai-compatible/scripted',
      },
      { resolution: 'last', expected_verdict: 'unknown' },
    ]);
  });

  it('says why it rejected each of the rest', () => {
    expect(Object.fromEntries(mined.rejected.map(({ thread, reason }) => [thread, reason]))).toEqual({
      again: 'duplicate',
      guess: 'unconfirmed',
      misquoted: 'unconfirmed',
      silent: 'unconfirmed',
      gone: 'stale_evidence',
      hindsight: 'stale_evidence',
      bare: 'no_evidence',
      babble: 'no_card',
    });
  });

  it('pays after a crash only for the call that was in flight', () => {
    expect([callsOn('good'), callsOn('babble'), callsOn('last')]).toEqual([2, 4, 3]);
  });

  it('adds nothing and pays nothing when run again', async () => {
    const calls = model.requests.length;
    const { stdout, exitCode } = await p.cli(...mine);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/good: duplicate: It already has a card, mined-\w+\n.*Added 0 cards/s);
    expect(await written()).toHaveLength(2);
    expect(model.requests).toHaveLength(calls);
  });

  it("stops at maxUsd, counts only what it newly spends, and is not held to the agent's budget", async () => {
    await p.write({
      'capped.yaml': {
        cases: 'none',
        concurrency: 1,
        maxUsd: 3,
        budget: { tokens: 1 },
        sources: { logs },
        threads: { path: 'threads.jsonl' },
        // A dollar a call, and two calls a thread.
        models: { writer: { ...model.spec(), price: { input: 10_000, output: 0 } } },
      },
    });
    const capped = [
      'mine',
      'capped.yaml',
      '--model',
      'writer',
      '--out',
      'capped/cards.yaml',
      '--id',
      'capped',
    ];
    const calls = model.requests.length;
    const { exitCode, stdout, stderr } = await p.cli(...capped);
    expect(stderr).toContain('It has spent $4.00, and its cap is $3');
    expect([exitCode, model.requests.length - calls]).toEqual([1, 4]);
    expect(stdout).toContain('Added 1 card');
    await p.cli(...capped, '--max-usd', 1);
    expect(model.requests.slice(calls + 4).map(cardIn)).toEqual(['guess', 'guess']);
  });

  it('reports a bill that comes after its thread was settled', async () => {
    onRequest = async (request) => {
      if (cardIn(request) !== 'again' || request.turn !== 0) return;
      await leaveLateBill(p, 'mining', { runId: 'late', variant: 'miner', by: 'agent' });
    };
    await p.write({
      'late.yaml': {
        cases: 'none',
        concurrency: 1,
        sources: { logs },
        threads: { path: 'threads.jsonl' },
        models: { writer: model.spec() },
      },
    });
    const late = ['--out', 'late/cards.yaml', '--id', 'late', '--limit', 2];
    const { usage } = await p.json('mine', 'late.yaml', '--model', 'writer', ...late);
    onRequest = undefined;
    expect(usage).toMatchObject({ calls: 5, input: 500 });
  });

  it('makes a run warn that the model under test wrote the cards', async () => {
    const { caveats } = await p.json('run', 'suite.yaml', '--attempts', 1);
    expect(caveats).toContainEqual(
      expect.stringMatching(/^scripted is under test and is the author of 2 cards/),
    );
  });

  it('leaves validate to find the cards whose evidence has since gone', async () => {
    await p.write({ 'app.log': '2025-04-01T00:00:00Z INFO rotated' });
    const { exitCode, stdout } = await p.cli('validate', 'suite.yaml', '--json');
    const [stale, sound] = JSON.parse(stdout).cases;
    expect(exitCode).toBe(2);
    expect(stale.problems).toContain(
      'stale evidence "it was refused": its query of the logs does not show it',
    );
    expect(sound.problems).toEqual([]);
  });
});
