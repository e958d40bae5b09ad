/** A store with something for every view to show, and with text that would do harm if it were not kept as text. */
import { CampaignStore } from '../../../adapters/campaigns/campaign-store.js';
import { openServices } from '../../../adapters/services.js';
import { wilson } from '../../../domain/statistics/estimate.js';
import { noUsage } from '../../../domain/trace/usage.js';
import { patchFindings } from '../../../kinds/patch/schema/findings.js';
import { madeUpRun, times } from '../../domain/report/made-up-run.js';
import { storeRun } from '../../domain/report/stored-run.js';

export const markup = '</script><!--<script><img src=x onerror=alert(1)>';
export const oddCase = `../${markup}?a=1&b#%2F`;
export const secret = 'only-in-the-trace';
const escaped = `\u001b[31mred\u001b[0m \u202egnp.exe ${markup}`;

const tokens = { input: 1200, output: 80, cacheRead: 0, cacheWrite: 0 };
const read = (path, output) => ({
  type: 'tool_result',
  callId: path,
  name: 'read_file',
  input: { path },
  output,
  isError: false,
  ms: 40,
});

export async function storeRuns(env) {
  const services = await openServices(env);
  const patch = await services.blobs.put(
    `diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+${escaped} ${secret}\n`,
  );
  const blob = await services.blobs.putJson({
    kind: 'patch',
    id: 'any',
    labels: {},
    snapshot: 's',
    issue: secret,
    reference: patch,
  });
  const grid = { old: times(8, 'PP'), new: `${times(7, 'FF')} PF`, 'flaky:<b>': `PF PE ${times(6, 'PP')}` };
  const made = madeUpRun(grid, {
    run: { id: 'main' },
    ids: [oddCase],
    labels: [...Array(8).keys()].map((index) => ({ size: index < 3 ? 'S' : 'L' })),
    result: ({ outcome, variant }) => ({
      reason: `${outcome} ${escaped}`,
      ms: 9000 * variant.length,
      agent: { ...noUsage, ...tokens, calls: 2, replayed: 500, usd: variant.length / 100 },
      findings: patchFindings.parse({
        kind: 'patch',
        cause: outcome === 'fail' ? 'retrieval' : undefined,
        funnel: [{ path: 'x', step: outcome === 'fail' ? 'unseen' : 'changed' }],
        rubric: { files: { level: outcome === 'fail' ? 1 : 4, reason: markup } },
      }),
    }),
  });
  made.run.cases = made.run.cases.map((entry) => ({ ...entry, blob }));
  const traceOf = async (result) => [
    { type: 'try_started', worker: 'w1', resumed: false },
    read('lost.js', 'Never graded'),
    { type: 'try_started', try: 2, worker: 'w2', resumed: false },
    { type: 'model_call', model: 'm', text: 'Looking.', toolCalls: [], tokens, usd: 0.01, ms: 900 },
    read('x', `${escaped} ${secret}`),
    ...Array.from({ length: result.case === 'c2' ? 250 : 0 }, (_, index) =>
      read(`file-${index}.js`, `needle ${index}.`),
    ),
    { type: 'finished', answer: 'Done', stop: { reason: 'answered' }, evidence: { patch } },
  ];
  await storeRun(services, made, { traceOf });

  const earlier = madeUpRun({ new: 'FF PP FF' }, { run: { id: 'earlier' } });
  earlier.run.cases = earlier.run.cases.map((entry) => ({ ...entry, blob }));
  await storeRun(services, earlier);

  const campaigns = new CampaignStore(services.store);
  await campaigns.create({
    format: 1,
    id: 'nightly',
    cron: '0 2 * * *',
    createdAt: made.run.createdAt,
    source: { frozen: blob },
  });
  for (const [index, rate] of [0.8, 0.85, 0.8, 0.4, 0.45].entries()) {
    const verdict = index === 3 ? 'regression' : 'pass';
    const comparison = {
      verdict,
      reason: '',
      summary: '',
      difference: { value: index === 3 ? -0.4 : 0.05, low: -0.5, high: 0.1 },
    };
    const variants = [{ id: 'old', passRate: wilson(rate, 40), comparison }];
    const at = `2026-01-0${index + 1}T02:00:00.000Z`;
    await campaigns.putFiring('nightly', {
      format: 1,
      runId: `nightly-${index}`,
      at,
      state: 'finished',
      baseline: 'main',
      verdict,
      variants,
    });
  }
}
