import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { report } from '../../clients/sdk/index.js';
import { cannotRun } from '../pipeline/scene.js';
import { project } from '../support/project.js';
import { using } from '../support/using.js';

const fixtures = 'test/compatibility/task-fixtures';
Runtime.install({ logger: new DefaultLogger('ERROR') });

describe.each(readdirSync(fixtures))('the tasks, imports and forks that version %s stored', (name) => {
  const read = (file) => JSON.parse(gunzipSync(readFileSync(join(fixtures, name, file))).toString());

  async function unpacked() {
    const p = await using(project());
    const store = join(p.env.RETRIAL_HOME, 'store');
    mkdirSync(store, { recursive: true });
    await execa('tar', ['-xzf', join(fixtures, name, 'store.tar.gz'), '--no-same-owner', '-C', store]);
    return p;
  }

  it('replay: every recorded history fits the workflows as they are now', async () => {
    const histories = read('histories.json.gz');
    const workflowBundle = { codePath: 'dist/workflow-bundle.js' };
    const replayed = [];
    for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories)) {
      replayed.push(`${workflowId} ${error?.message ?? 'fits'}`);
    }
    expect(replayed).toEqual(histories.map(({ workflowId }) => `${workflowId} fits`));
    expect(new Set(histories.map(({ type }) => type))).toEqual(
      new Set(['attempt', 'batch', 'importCommits', 'run']),
    );
  });

  it('open: every run gives the same rows and spend, its cases and its traces', async () => {
    const p = await unpacked();
    const { runs } = await openServices(p.env);
    for (const [runId, rows] of Object.entries(read('rows.json.gz'))) {
      expect(await p.rows(runId)).toMatchObject(rows);
      const { spend } = await report(runId, { env: p.env });
      expect(spend.agent.usd).toBeGreaterThanOrEqual(rows.reduce((sum, { agent }) => sum + agent.usd, 0));
      for (const entry of (await runs.get(runId)).cases) expect((await runs.case(entry)).id).toBe(entry.id);
      for (const row of rows)
        expect((await runs.trace({ ...row, runId })).map(({ type }) => type)).toContain('finished');
    }
  });

  it.skipIf(cannotRun)('give the same decision, explanation and scores', async () => {
    const p = await unpacked();
    for (const { args, answer } of read('answers.json.gz'))
      expect(await p.json(...args)).toMatchObject(answer);
  });

  it.skipIf(cannotRun)('are graded again alike, from the frozen grader and workspace', async () => {
    const p = await unpacked();
    await p.json('regrade', 'graded', '--id', 'again');
    const gradesIn = (rows) => rows.map(({ variant, outcome, scores }) => ({ variant, outcome, scores }));
    expect(gradesIn(await p.rows('again'))).toEqual(gradesIn(read('rows.json.gz').graded));
  });
});
