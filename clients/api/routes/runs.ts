import { createRoute } from '@hono/zod-openapi';
import pMap from 'p-map';
import { z } from 'zod';
import { runEnding } from '../../../domain/runs/run.js';
import { newestFirst } from '../../sdk/list.js';
import type { Api, Backend } from '../context.js';
import { pollingStream } from '../events.js';
import { liveStatusOf } from '../live-status.js';
import { eventStream, json, problems, runParams } from '../operation.js';
import { paged, pageQuery } from '../paging.js';
import { liveStatus, runPage } from '../schemas.js';

const listRuns = createRoute({
  method: 'get',
  path: '/runs',
  operationId: 'listRuns',
  summary: 'List runs, newest first',
  request: {
    query: z.strictObject({
      ...pageQuery(50, 200),
      campaign: z.string().optional(),
      suite: z.string().optional(),
    }),
  },
  responses: { 200: json(runPage, 'A page of runs'), ...problems },
});

const getRun = createRoute({
  method: 'get',
  path: '/runs/{runId}',
  operationId: 'getRun',
  summary: 'Where a run stands, what it waits for and why',
  request: { params: runParams },
  responses: { 200: json(liveStatus, 'Its status'), ...problems },
});

const watchRun = createRoute({
  method: 'get',
  path: '/runs/{runId}/events',
  operationId: 'watchRun',
  summary: "Follow a run's progress",
  request: { params: runParams },
  responses: {
    200: eventStream('A `status` event, a RunStatus, now and at each change, until the run ends'),
    ...problems,
  },
});

export function addRunRoutes(api: Api, backend: Backend): void {
  const { services } = backend;
  api.openapi(listRuns, async (c) => {
    const { campaign, suite, ...page } = c.req.valid('query');
    const { items, ...rest } = paged(
      await newestFirst(services),
      page,
      ({ id }) => id,
      (run) => run.campaign === (campaign ?? run.campaign) && run.suite.name === (suite ?? run.suite.name),
    );
    return c.json(
      { items: await pMap(items, (run) => liveStatusOf(backend, run), { concurrency: 8 }), ...rest },
      200,
    );
  });

  api.openapi(getRun, async (c) =>
    c.json(await liveStatusOf(backend, await services.runs.get(c.req.valid('param').runId)), 200),
  );

  api.openapi(watchRun, async (c) => {
    const run = await services.runs.get(c.req.valid('param').runId);
    let last = '';
    return pollingStream(c, backend, async (send) => {
      const status = await liveStatusOf(backend, run);
      if (JSON.stringify(status) !== last) await send('status', status);
      last = JSON.stringify(status);
      return runEnding.shape.state.safeParse(status.state).success;
    });
  });
}
