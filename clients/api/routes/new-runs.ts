import { createRoute } from '@hono/zod-openapi';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { Context } from 'hono';
import { z } from 'zod';
import { RunWorkflow } from '../../../adapters/temporal/run-workflow.js';
import { explainForecast } from '../../../domain/explain/forecast.js';
import { explainRequest } from '../../../domain/explain/records.js';
import { forkRequest } from '../../../domain/forks/fork.js';
import { gateRules } from '../../../domain/report/gate-rules.js';
import { regradeRequest, rerunRequest } from '../../../domain/reruns/request.js';
import { suiteChoices } from '../../../domain/runs/choices.js';
import { forecast, rerunForecast } from '../../../domain/runs/forecast.js';
import { type RunRecord, runRecord } from '../../../domain/runs/run.js';
import { suiteToRun } from '../../../domain/runs/wanted.js';
import { unsetKeys } from '../../../domain/suite/check-suite.js';
import { handle } from '../../../domain/suite/fields.js';
import { steering } from '../../sdk/check-limits.js';
import { refuseAny } from '../../sdk/checked.js';
import { recordRun } from '../../sdk/child-run.js';
import { estimate, estimateRecord } from '../../sdk/estimate.js';
import { dispatch } from '../../sdk/execute.js';
import { estimateExplanation, hasWorkLeft, prepareExplanation } from '../../sdk/explain.js';
import { prepareFork } from '../../sdk/fork.js';
import { prepareRegrade } from '../../sdk/regrade.js';
import { prepareRerun } from '../../sdk/rerun.js';
import { prepareRun } from '../../sdk/run.js';
import type { Api, Backend } from '../context.js';
import { actOnce, decideOnce, idempotencyHeaders } from '../idempotency.js';
import { liveStatusOf } from '../live-status.js';
import { body, json, problems, runParams, suiteFields, suiteSource } from '../operation.js';
import { liveStatus } from '../schemas.js';

const limitedRun = z.strictObject({ id: handle.optional(), ...steering.omit({ paused: true }).shape });
const newRun = limitedRun.extend(suiteFields);
const runRequest = newRun.extend({
  ...suiteChoices.shape,
  untilDecided: z
    .string()
    .optional()
    .describe('Stop once the gate against this variant, or RUN:VARIANT, is decided'),
  gate: gateRules.optional(),
});
const childRequest = newRun.partial({ suite: true });
const responses = { 201: json(liveStatus, 'The new run, which is left to the workers'), ...problems };

const createRun = createRoute({
  method: 'post',
  path: '/runs',
  operationId: 'createRun',
  summary: 'Run a suite',
  request: { headers: idempotencyHeaders, body: body(runRequest, true) },
  responses,
});

const rerun = createRoute({
  method: 'post',
  path: '/runs/{runId}/reruns',
  operationId: 'rerun',
  summary: 'Make a run that keeps what it can of this one. By default: its errors, and what changed',
  request: {
    params: runParams,
    headers: idempotencyHeaders,
    body: body(childRequest.extend(rerunRequest.shape), false),
  },
  responses,
});

const estimateRerun = createRoute({
  method: 'post',
  path: '/runs/{runId}/reruns/estimates',
  operationId: 'estimateRerun',
  summary: 'Estimate what a rerun would keep, make and cost, and start nothing',
  request: { params: runParams, body: rerun.request.body },
  responses: { 200: json(rerunForecast.meta({ id: 'RerunForecast' }), 'The estimate'), ...problems },
});

const regrade = createRoute({
  method: 'post',
  path: '/runs/{runId}/regrades',
  operationId: 'regrade',
  summary: "Make a run that grades this one's work again, and calls no agent",
  request: {
    params: runParams,
    headers: idempotencyHeaders,
    body: body(childRequest.extend(regradeRequest.shape), false),
  },
  responses,
});

const fork = createRoute({
  method: 'post',
  path: '/runs/{runId}/forks',
  operationId: 'fork',
  summary: 'Make a run that goes on from a step of one attempt, with and without a change',
  request: {
    params: runParams,
    headers: idempotencyHeaders,
    body: body(
      limitedRun.extend({
        case: z.string(),
        variant: z.string(),
        attempt: z.int().min(1).default(1),
        ...forkRequest.shape,
      }),
      true,
    ),
  },
  responses,
});

const explainBody = body(limitedRun.extend(explainRequest.shape), false);

const explain = createRoute({
  method: 'post',
  path: '/runs/{runId}/explanations',
  operationId: 'explain',
  summary: 'Make a run that measures why this one failed, or go on with the one that asks the same',
  request: { params: runParams, headers: idempotencyHeaders, body: explainBody },
  responses,
});

const estimateExplaining = createRoute({
  method: 'post',
  path: '/runs/{runId}/explanations/estimates',
  operationId: 'estimateExplanation',
  summary: 'Estimate the attempts and cost of an explanation, and start nothing',
  request: { params: runParams, body: explainBody },
  responses: { 200: json(explainForecast.meta({ id: 'ExplainForecast' }), 'The estimate'), ...problems },
});

const estimateRun = createRoute({
  method: 'post',
  path: '/estimates',
  operationId: 'estimateRun',
  summary: 'Estimate the attempts, time and cost of a run, and start nothing',
  request: { body: body(runRequest, true) },
  responses: { 200: json(forecast.meta({ id: 'Forecast' }), 'The estimate'), ...problems },
});

export function addNewRunRoutes(api: Api, backend: Backend): void {
  const { services, runsHere } = backend;
  const start = async (
    c: Context,
    prepare: () => Promise<RunRecord>,
    act = (run: RunRecord) => ensureStarted(backend, run),
  ) => {
    const run = await decideOnce(c, services, runRecord, async () => {
      const record = await prepare();
      if (runsHere) refuseAny(unsetKeys(suiteToRun(record), services.env));
      return record;
    });
    await actOnce(c, services, () => act(run));
    return c.json(await liveStatusOf(backend, run), 201, { location: `/api/v1/runs/${run.id}` });
  };

  api.openapi(createRun, (c) => {
    const { suite, folder, ...options } = c.req.valid('json');
    return start(c, () => prepareRun(services, suiteSource(suite, folder), options, runsHere));
  });
  for (const [route, prepare] of [
    [rerun, prepareRerun],
    [regrade, prepareRegrade],
  ] as const) {
    api.openapi(route, (c) => {
      const { suite, folder, ...options } = c.req.valid('json');
      return start(c, () =>
        prepare(services, c.req.valid('param').runId, {
          ...options,
          suite: suite && suiteSource(suite, folder),
        }),
      );
    });
  }
  api.openapi(estimateRerun, async (c) => {
    const { suite, folder, ...options } = c.req.valid('json');
    const run = await prepareRerun(services, c.req.valid('param').runId, {
      ...options,
      suite: suite && suiteSource(suite, folder),
    });
    const kept = (await services.runs.inheritance(run)).length;
    return c.json({ ...(await estimateRecord(services, run)), kept }, 200);
  });
  api.openapi(fork, (c) => {
    const request = c.req.valid('json');
    return start(c, () => prepareFork(services, { ...request, ...c.req.valid('param') }, request));
  });
  api.openapi(explain, (c) => {
    const options = c.req.valid('json');
    const prepare = () => prepareExplanation(services, c.req.valid('param').runId, options);
    return start(c, prepare, async (run) => {
      if (!(await services.runs.find(run.id))) await ensureStarted(backend, run);
      else if (await hasWorkLeft(services, run)) await dispatch(services, run, options).catch(unlessStarted);
    });
  });
  api.openapi(estimateExplaining, async (c) => {
    const options = { ...c.req.valid('json'), env: services.env };
    return c.json(await estimateExplanation(c.req.valid('param').runId, options), 200);
  });
  api.openapi(estimateRun, async (c) => {
    const { suite, folder, ...options } = c.req.valid('json');
    return c.json(await estimate(suiteSource(suite, folder), { ...options, env: services.env }), 200);
  });
}

/** A repeated request finishes what an earlier one began, but neither unpauses its run nor starts it over. */
async function ensureStarted({ services, temporal }: Backend, run: RunRecord): Promise<void> {
  await recordRun(services, run);
  if ((await new RunWorkflow(temporal, run.id).describe()) || (await services.runs.ending(run.id))) return;
  await dispatch(services, run).catch(unlessStarted);
}

function unlessStarted(error: unknown): void {
  if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
}
