import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { execa } from 'execa';
import { describe, expect, it } from 'vitest';
import { report, trace } from '../../clients/sdk/index.js';
import { project } from '../support/project.js';
import { using } from '../support/using.js';

const fixtures = 'test/compatibility/fixtures';
Runtime.install({ logger: new DefaultLogger('ERROR') });

describe.each(readdirSync(fixtures))('what version %s stored', (name) => {
  const read = (file) => JSON.parse(gunzipSync(readFileSync(join(fixtures, name, file))).toString());

  it('replays: every recorded history fits the workflows as they are now', async () => {
    const histories = read('histories.json.gz');
    const workflowBundle = { codePath: 'dist/workflow-bundle.js' };
    const replayed = [];
    for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories)) {
      replayed.push(`${workflowId} ${error?.message ?? 'fits'}`);
    }
    expect(replayed).toEqual(histories.map(({ workflowId }) => `${workflowId} fits`));
    expect(new Set(histories.map(({ type }) => type))).toEqual(
      new Set(['attempt', 'campaign', 'mine', 'run']),
    );
  });

  it('opens: every run gives the same rows, a report and its traces', async () => {
    const p = await using(project());
    const store = join(p.env.RETRIAL_HOME, 'store');
    mkdirSync(store, { recursive: true });
    await execa('tar', ['-xzf', join(fixtures, name, 'store.tar.gz'), '--no-same-owner', '-C', store]);
    for (const [runId, rows] of Object.entries(read('rows.json.gz'))) {
      expect(await p.rows(runId)).toMatchObject(rows);
      const { variants } = await report(runId, { env: p.env });
      const scored = rows.filter(({ outcome, extra }) => ['pass', 'fail'].includes(outcome) && !extra);
      expect(variants.reduce((sum, variant) => sum + variant.scored, 0)).toBe(scored.length);
      for (const row of scored) {
        const { events } = await trace(runId, {
          case: row.case,
          variant: row.variant,
          attempt: row.attempt,
          env: p.env,
        });
        expect(events.map(({ type }) => type)).toContain('finished');
      }
    }
  });
});
