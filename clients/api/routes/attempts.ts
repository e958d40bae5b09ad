import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { attemptName } from '../../../domain/orchestration/attempt-ref.js';
import { shownAttempt } from '../../../domain/report/attempt-detail.js';
import { selectWhere } from '../../../domain/report/selection.js';
import { failureTags } from '../../../domain/runs/labels.js';
import { caseNamed, variantNamed } from '../../../domain/runs/lookup.js';
import { type AttemptResult, outcome } from '../../../domain/runs/result.js';
import { valueAt } from '../../../domain/suite/field-path.js';
import { readAttempt } from '../../sdk/attempt.js';
import { label } from '../../sdk/label.js';
import { readRun } from '../../sdk/read-run.js';
import type { Api, Backend } from '../context.js';
import { liveAttemptOf } from '../live-attempt.js';
import {
  attemptQuery,
  body,
  json,
  pairsOf,
  problems,
  repeatable,
  runParams,
  whereQuery,
} from '../operation.js';
import { paged, pageQuery } from '../paging.js';
import { attemptPage, namedResult } from '../schemas.js';

const oneAttempt = { params: runParams, query: attemptQuery };

const listAttempts = createRoute({
  method: 'get',
  path: '/runs/{runId}/attempts',
  operationId: 'listAttempts',
  summary: "List a run's finished attempts, by case, variant and number",
  request: {
    params: runParams,
    query: z.strictObject({
      ...pageQuery(100, 5000),
      ...attemptQuery.pick({ case: true, variant: true }).partial().shape,
      outcome: outcome.optional(),
      ...whereQuery,
      finding: repeatable(
        'PATH=VALUE: only the attempts whose findings hold this, such as failure=over_claim',
      ),
    }),
  },
  responses: { 200: json(attemptPage, 'A page of results'), ...problems },
});

const getAttempt = createRoute({
  method: 'get',
  path: '/runs/{runId}/attempt',
  operationId: 'getAttempt',
  summary: "An attempt's result, its task, its diff and the reference",
  request: oneAttempt,
  responses: {
    200: json(
      shownAttempt.extend({ result: z.union([namedResult, z.null()]) }).meta({ id: 'Attempt' }),
      'The attempt',
    ),
    ...problems,
  },
});

const labelled = { 200: json(namedResult, 'The attempt as reports now see it'), ...problems };
const newLabel = z.strictObject({
  tag: z.lazy(() => z.enum(failureTags())),
  by: z.string().trim().min(1).max(200),
  note: z.string().max(10_000).optional().describe("Without it, an earlier label's note is kept"),
});

const putLabel = createRoute({
  method: 'put',
  path: '/runs/{runId}/label',
  operationId: 'putLabel',
  summary: "Overrule or confirm a failed attempt's tag. The rule's own tag is kept",
  request: { ...oneAttempt, body: body(newLabel, true) },
  responses: labelled,
});

const deleteLabel = createRoute({
  method: 'delete',
  path: '/runs/{runId}/label',
  operationId: 'deleteLabel',
  summary: 'Take a label back',
  request: oneAttempt,
  responses: labelled,
});

export function addAttemptRoutes(api: Api, backend: Backend): void {
  const { services } = backend;
  const { env } = services;
  api.openapi(listAttempts, async (c) => {
    const query = c.req.valid('query');
    const { run, results } = selectWhere(
      await readRun(services, c.req.valid('param').runId),
      pairsOf('where', query.where),
    );
    if (query.case !== undefined) caseNamed(run, query.case);
    if (query.variant !== undefined) variantNamed(run.suite, query.variant);
    const findings = Object.entries(pairsOf('finding', query.finding));
    const matches = (result: AttemptResult) =>
      (['case', 'variant', 'outcome'] as const).every((key) => result[key] === (query[key] ?? result[key])) &&
      findings.every(([path, value]) => String(valueAt(result.findings, path.split('.'))) === value);
    return c.json(paged(results, query, attemptName, matches), 200);
  });

  api.openapi(getAttempt, async (c) => {
    const ref = { ...c.req.valid('param'), ...c.req.valid('query') };
    return c.json(await liveAttemptOf(backend, await readAttempt(services, ref)), 200);
  });

  api.openapi(putLabel, async (c) => {
    const { tag, by, note } = c.req.valid('json');
    return c.json(
      await label({ ...c.req.valid('param'), ...c.req.valid('query') }, tag, { by, note, env }),
      200,
    );
  });

  api.openapi(deleteLabel, async (c) =>
    c.json(await label({ ...c.req.valid('param'), ...c.req.valid('query') }, null, { env }), 200),
  );
}
