import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { cancel } from '../../sdk/cancel.js';
import { steering } from '../../sdk/check-limits.js';
import { resubmit } from '../../sdk/resume.js';
import { steer } from '../../sdk/steer.js';
import type { Api, Backend } from '../context.js';
import { liveStatusOf } from '../live-status.js';
import { body, json, problems, runParams } from '../operation.js';
import { liveStatus } from '../schemas.js';

const newLimits = z.strictObject(steering.omit({ paused: true }).shape);
const responses = { 200: json(liveStatus, 'Its status after the change'), ...problems };

interface Action {
  summary: string;
  takesLimits?: boolean;
  act(runId: string, limits: z.infer<typeof newLimits>): Promise<unknown>;
}

export function addSteeringRoutes(api: Api, backend: Backend): void {
  const { env, runs } = backend.services;
  const statusOf = async (runId: string) => liveStatusOf(backend, await runs.get(runId));
  const actions: Record<string, Action> = {
    pause: {
      summary: 'Start no more attempts. Those under way finish',
      act: (runId) => steer(runId, { paused: true }, { env }),
    },
    continue: {
      summary: 'Let a paused run go on',
      takesLimits: true,
      act: (runId, limits) => steer(runId, { ...limits, paused: false }, { env }),
    },
    cancel: { summary: 'End a run and all that it has under way', act: (runId) => cancel(runId, { env }) },
    resume: {
      summary: 'Have the workers make what a run lacks, and try its errors again',
      takesLimits: true,
      act: (runId, limits) => resubmit(runId, { ...limits, env }),
    },
  };

  for (const [name, { summary, takesLimits, act }] of Object.entries(actions)) {
    const request = { params: runParams, body: body(takesLimits ? newLimits : z.strictObject({}), false) };
    const route = createRoute({
      method: 'post',
      path: `/runs/{runId}/${name}`,
      operationId: `${name}Run`,
      summary,
      request,
      responses,
    });
    api.openapi(route, async (c) => {
      const { runId } = c.req.valid('param');
      await act(runId, c.req.valid('json'));
      return c.json(await statusOf(runId), 200);
    });
  }

  const steerRun = createRoute({
    method: 'patch',
    path: '/runs/{runId}',
    operationId: 'steerRun',
    summary: "Change a live run's concurrency or cap",
    request: { params: runParams, body: body(newLimits, true) },
    responses,
  });
  api.openapi(steerRun, async (c) => {
    const { runId } = c.req.valid('param');
    await steer(runId, c.req.valid('json'), { env });
    return c.json(await statusOf(runId), 200);
  });
}
