import type { MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import pMap from 'p-map';
import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import { liveFirings } from '../../adapters/campaigns/live-firings.js';
import { storeConcurrency, unlessDamaged } from '../../adapters/store/records.js';
import { outcome } from '../../domain/runs/result.js';
import { runStatus } from '../../domain/runs/status.js';
import { readStatus } from '../sdk/status.js';
import type { Backend } from './context.js';

/** How far back to look for a firing that has ended. */
const recentFirings = 10;

/** Runs and campaigns are read from the store at each scrape, so every server gives the same figures. */
export class Metrics {
  readonly #process = new Registry();
  readonly #requests = new Histogram({
    name: 'retrial_http_request_duration_seconds',
    help: 'Time to answer a request',
    labelNames: ['method', 'route', 'status'],
    registers: [this.#process],
  });

  constructor(private readonly backend: Backend) {
    collectDefaultMetrics({ register: this.#process });
  }

  readonly timeRequests: MiddlewareHandler = async (c, next) => {
    const done = this.#requests.startTimer();
    await next();
    done({ method: c.req.method, route: routePath(c), status: c.res.status });
  };

  async text(): Promise<string> {
    const registry = new Registry();
    const gauge: MakeGauge = (name, help, ...labelNames) =>
      new Gauge({ name: `retrial_${name}`, help, labelNames, registers: [registry] });
    await measureRuns(this.backend, gauge);
    await measureCampaigns(this.backend, gauge);
    return Registry.merge([this.#process, registry]).metrics();
  }
}

type MakeGauge = (name: string, help: string, ...labelNames: string[]) => Gauge;

async function measureRuns({ services, temporal }: Backend, gauge: MakeGauge): Promise<void> {
  const runs = gauge('runs', 'Runs in the store', 'state');
  const attempts = gauge(
    'run_attempts',
    'Finished attempts of each run that has not ended',
    'run',
    'outcome',
  );
  const planned = gauge('run_planned_attempts', 'All the attempts of such a run', 'run');
  const spent = gauge('run_spent_dollars', 'What such a run has paid', 'run');
  for (const state of runStatus.shape.state.options) runs.set({ state }, 0);
  const measure = async (id: string) => {
    const ending = await services.runs.ending(id);
    if (ending) return runs.inc({ state: ending.state });
    const record = await services.runs.find(id).catch(unlessDamaged);
    if (!record) return;
    const { state, tally } = await readStatus(services, record, temporal);
    runs.inc({ state });
    if (record.importedFrom) return;
    for (const each of outcome.options) attempts.set({ run: id, outcome: each }, tally[each]);
    planned.set({ run: id }, tally.planned);
    spent.set({ run: id }, tally.usd);
  };
  await pMap(await services.runs.ids(), measure, { concurrency: storeConcurrency });
}

async function measureCampaigns({ services, temporal }: Backend, gauge: MakeGauge): Promise<void> {
  const firedAt = gauge(
    'campaign_last_firing_timestamp_seconds',
    'When the last firing that has ended began',
    'campaign',
  );
  const failed = gauge('campaign_failed', 'Whether it failed', 'campaign');
  const passRate = gauge('campaign_pass_rate', 'Its pass rate', 'campaign', 'variant');
  const regressed = gauge('campaign_regressed', 'Whether it tripped the gate', 'campaign', 'variant');
  const campaigns = new CampaignStore(services.store);
  for (const { id: campaign } of await campaigns.all()) {
    const last = (await liveFirings(campaigns, temporal, campaign, recentFirings)).findLast(
      ({ state }) => state !== 'running',
    );
    if (!last) continue;
    firedAt.set({ campaign }, Date.parse(last.at) / 1000);
    failed.set({ campaign }, Number(last.state === 'failed'));
    for (const {
      id: variant,
      passRate: { value },
      comparison,
    } of last.variants) {
      if (value !== null) passRate.set({ campaign, variant }, value);
      regressed.set({ campaign, variant }, Number(comparison?.verdict === 'regression'));
    }
  }
}
