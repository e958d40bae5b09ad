import { randomUUID } from 'node:crypto';
import { createRoute } from '@hono/zod-openapi';
import pMap from 'p-map';
import { z } from 'zod';
import { CampaignStore } from '../../../adapters/campaigns/campaign-store.js';
import { liveFirings } from '../../../adapters/campaigns/live-firings.js';
import { campaignId, campaignRecord, campaignSettings } from '../../../domain/campaigns/campaign.js';
import { type CampaignStatus, campaignStatus } from '../../../domain/campaigns/status.js';
import {
  deleteCampaign,
  pauseCampaign,
  readCampaign,
  resumeCampaign,
  triggerCampaign,
} from '../../sdk/campaigns.js';
import { prepareCampaign, startCampaign } from '../../sdk/create-campaign.js';
import type { Api, Backend } from '../context.js';
import { actOnce, decideOnce, idempotencyHeaders } from '../idempotency.js';
import { body, json, problems, suiteFields, suiteSource } from '../operation.js';
import { paged, pageQuery } from '../paging.js';
import { pageOf } from '../schemas.js';

const campaign = campaignStatus.meta({ id: 'Campaign' });
const params = z.object({ id: z.string() });
const responses = { 200: json(campaign, 'The campaign'), ...problems };
const text = z
  .string()
  .min(1)
  .regex(/^[^\0]*$/)
  .optional();

const newCampaign = campaignSettings.extend({
  ...suiteFields,
  ref: text.describe('Each firing reads the suite from this git ref. Without it, the suite is frozen now'),
  repo: text.describe('A path or URL, where it is not the repository that holds the suite'),
});

const list = createRoute({
  method: 'get',
  path: '/campaigns',
  operationId: 'listCampaigns',
  summary: 'List campaigns by name, each with its last firing',
  request: { query: z.strictObject(pageQuery(50, 200)) },
  responses: { 200: json(pageOf(campaign), 'A page of campaigns'), ...problems },
});

const create = createRoute({
  method: 'post',
  path: '/campaigns',
  operationId: 'createCampaign',
  summary: 'Put a suite on a schedule',
  request: { headers: idempotencyHeaders, body: body(newCampaign, true) },
  responses: { 201: json(campaign, 'The new campaign'), ...problems },
});

const show = createRoute({
  method: 'get',
  path: '/campaigns/{id}',
  operationId: 'getCampaign',
  summary: "A campaign's schedule and its trend",
  request: {
    params,
    query: z.strictObject({ firings: z.coerce.number().int().min(1).max(10_000).default(100) }),
  },
  responses,
});

const history = createRoute({
  method: 'get',
  path: '/campaigns/{id}/firings',
  operationId: 'getFirings',
  summary: "A campaign's trend, even if it has been deleted",
  request: show.request,
  responses: { 200: json(campaignStatus.pick({ firings: true }), 'Its latest firings'), ...problems },
});

const remove = createRoute({
  method: 'delete',
  path: '/campaigns/{id}',
  operationId: 'deleteCampaign',
  summary: 'Delete a schedule. Its runs and its trend stay',
  request: { params },
  responses: { 204: { description: 'It will not fire again' }, ...problems },
});

const noOptions = body(z.strictObject({}), false);
const action = (name: string, summary: string) =>
  ({
    method: 'post',
    path: `/campaigns/{id}/${name}`,
    operationId: `${name}Campaign`,
    summary,
    request: { params, body: noOptions },
    responses,
  }) as const;

const pause = createRoute(action('pause', 'Stop a campaign firing. A run under way goes on'));
const resume = createRoute(action('resume', 'Let a paused campaign fire again'));
const trigger = createRoute({
  ...action('trigger', 'Fire a campaign now, subject to its overlap policy'),
  request: { params, headers: idempotencyHeaders, body: noOptions },
});

export function addCampaignRoutes(api: Api, { services, temporal }: Backend): void {
  const { env } = services;
  const campaigns = new CampaignStore(services.store);
  const statusOf = async (id: string, firings?: number) =>
    readCampaign(services, temporal, await campaigns.get(id), firings);

  api.openapi(list, async (c) => {
    const { items, ...rest } = paged(await campaigns.all(), c.req.valid('query'), ({ id }) => id);
    return c.json(
      {
        items: await pMap(items, (each) => readCampaign(services, temporal, each, 1), { concurrency: 8 }),
        ...rest,
      },
      200,
    );
  });

  api.openapi(create, async (c) => {
    const { suite, folder, ...options } = c.req.valid('json');
    const record = await decideOnce(c, services, campaignRecord, () =>
      prepareCampaign(services, suiteSource(suite, folder), options),
    );
    await actOnce(c, services, () => startCampaign(services, record));
    return c.json(await statusOf(record.id), 201, { location: `/api/v1/campaigns/${record.id}` });
  });

  api.openapi(show, async (c) =>
    c.json(await statusOf(c.req.valid('param').id, c.req.valid('query').firings), 200),
  );

  api.openapi(history, async (c) => {
    const { id } = c.req.valid('param');
    const most = c.req.valid('query').firings;
    const firings = campaignId.safeParse(id).success ? await liveFirings(campaigns, temporal, id, most) : [];
    // Refuses a name that no campaign has had.
    if (firings.length === 0) await campaigns.get(id);
    return c.json({ firings }, 200);
  });

  api.openapi(remove, async (c) => {
    await deleteCampaign(c.req.valid('param').id, { env });
    return c.body(null, 204);
  });

  api.openapi(pause, async (c) => c.json(await pauseCampaign(c.req.valid('param').id, { env }), 200));
  api.openapi(resume, async (c) => c.json(await resumeCampaign(c.req.valid('param').id, { env }), 200));

  api.openapi(trigger, async (c) => {
    const { id } = await campaigns.get(c.req.valid('param').id);
    const requestId = await decideOnce(c, services, z.string(), async () => randomUUID());
    let trigger: CampaignStatus['trigger'];
    await actOnce(c, services, async () => {
      ({ trigger } = await triggerCampaign(id, { env, requestId, firings: 1 }));
    });
    return c.json({ ...(await statusOf(id)), trigger }, 200);
  });
}
