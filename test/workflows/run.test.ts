import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { storedSuite } from '../../domain/suite/suite.js';
import { numbered, until } from '../pipeline/scene.js';
import { lacksPrograms } from '../support/programs.js';
import { startCluster } from '../support/temporal.js';
import { startStubRun } from './stub-run.js';

/** A run of patch cases, each at a commit of its own. */
const patchRun =
  (ids, settings) =>
  async ({ blobs }) => {
    const freeze = async (id) => {
      const blob = await blobs.putJson({ kind: 'patch', id, snapshot: id, issue: 'A bug.' });
      return { id, kind: 'patch', labels: {}, blob };
    };
    const variants = [{ id: 'v', agent: 'noop', files: {} }];
    const suite = {
      name: 'stubs',
      cases: '.',
      folder: '.',
      files: {},
      attempts: 1,
      extraAttempts: 0,
      variants,
    };
    return {
      suite: storedSuite().parse({ ...suite, ...settings }),
      cases: await Promise.all(ids.map(freeze)),
      caveats: [],
    };
  };

describe.skipIf(lacksPrograms('temporal'))('the run workflow, with stub activities', () => {
  let cluster;
  beforeAll(async () => {
    // The server asks for a new history early, so that a small run goes through several.
    cluster = await startCluster({ 'limit.historyCount.suggestContinueAsNew': 100 });
  });
  afterAll(() => cluster.close());

  it('fault 40, no progress: what was prepared is not prepared again in the next history', async () => {
    const prepared = [];
    const variants = [{ id: 'v', agent: 'baseline', access: 'rag', files: {} }];
    const run = await startStubRun(cluster, patchRun(numbered(30), { variants, concurrency: 1 }), {
      checkout: async (_, id) => void prepared.push(`checkout ${id}`),
      index: async (_, id) => void prepared.push(`index ${id}`),
      runAttempt: () => until('the last index', () => prepared.includes('index c30') || prepared.length > 90),
    });
    expect(await run.result()).toMatchObject({ state: 'finished' });
    expect((await run.describe()).runId).not.toBe(run.firstExecutionRunId);
    expect([prepared.length, new Set(prepared).size]).toEqual([60, 60]);
  });

  it('fault 40: fifty models with limits carry a state far below the 2 MB that Temporal takes', async () => {
    const names = numbered(50);
    const model = { provider: 'openai', model: 'any', concurrency: 1 };
    const settings = {
      attempts: 20,
      concurrency: 1,
      models: Object.fromEntries(names.map((name) => [name, model])),
      variants: names.map((name) => ({ id: name, model: name, files: {} })),
    };
    const ids = numbered(10).map((id) => id.padEnd(60, '-'));
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const run = await startStubRun(cluster, patchRun(ids, settings), { runAttempt: () => released });
    await until('a second history', async () => (await run.describe()).runId !== run.firstExecutionRunId);
    const [{ workflowExecutionStartedEventAttributes: started }] = (await run.fetchHistory()).events;
    await run.cancel();
    release();
    expect(started.input.payloads[0].data.length).toBeLessThan(400_000);
    expect(await run.result()).toMatchObject({ state: 'cancelled' });
  });

  it('fault 37, a part is taken for the whole: with a cap, cases come in a random order, their variants side by side', async () => {
    const made = [];
    const variants = ['a', 'b'].map((id) => ({ id, agent: 'noop', files: {} }));
    const frozen = patchRun(numbered(8), { variants, attempts: 2, concurrency: 1, maxUsd: 6 });
    const run = await startStubRun(
      cluster,
      async (services) => {
        // Earlier times that would put c8 first, twice over.
        const cells = numbered(8).map((id, at) => ({ case: id, variant: 'a', ms: at, usd: 1 }));
        await services.store.put('timings/stubs.json', JSON.stringify({ format: 1, cells }));
        return { ...(await frozen(services)), id: 'capped' };
      },
      {
        runAttempt: async (ref) => void made.push(`${ref.case}${ref.variant}${ref.attempt}`),
        grade: async () => ({ outcome: 'pass', usd: 1 }),
      },
    );
    await until('the pause', async () => (await run.describe()).memo?.steering?.pause);
    await run.terminate();
    expect(made).toEqual(['c1a1', 'c1b1', 'c7a1', 'c7b1', 'c8a1', 'c8b1']);
  });

  it('makes attempts whose ids are as long as a suite may give them', async () => {
    const variants = [{ id: '語'.repeat(200), agent: 'noop', files: {} }];
    const frozen = patchRun(['語'.repeat(200), '/'.repeat(200)], { variants });
    const run = await startStubRun(cluster, async (services) => ({
      ...(await frozen(services)),
      id: 'r'.repeat(100),
    }));
    expect(await run.result()).toMatchObject({ state: 'finished' });
    expect((await run.query('progress')).tally).toMatchObject({ pass: 2, error: 0 });
  });
});
