import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { failures as failuresSchema } from '../../../domain/report/failures.js';
import { gatedComparison } from '../../../domain/report/gate.js';
import { report as reportSchema } from '../../../domain/report/report.js';
import { renderReport } from '../../render/index.js';
import { compare } from '../../sdk/compare.js';
import { failures } from '../../sdk/failures.js';
import { report } from '../../sdk/report.js';
import type { Api, Backend } from '../context.js';
import { json, pairsOf, problems, repeatable, runParams, whereQuery } from '../operation.js';

const mediaTypes = { md: 'text/markdown', csv: 'text/csv', junit: 'application/xml' };
const share = z.coerce.number().min(0).max(1).optional();

const getReport = createRoute({
  method: 'get',
  path: '/runs/{runId}/report',
  operationId: 'getReport',
  summary: "A run's pass rates, comparisons, time and cost, so far",
  request: {
    params: runParams,
    query: z.strictObject({
      ...whereQuery,
      by: repeatable('A label to slice by'),
      format: z.enum(['json', 'md', 'csv', 'junit']).default('json'),
    }),
  },
  responses: {
    200: {
      description: 'The report',
      content: {
        'application/json': { schema: reportSchema.meta({ id: 'Report' }) },
        ...Object.fromEntries(Object.values(mediaTypes).map((type) => [type, { schema: z.string() }])),
      } as Record<string, { schema: z.ZodType }>,
    },
    ...problems,
  },
});

const getFailures = createRoute({
  method: 'get',
  path: '/runs/{runId}/failures',
  operationId: 'getFailures',
  summary: "Why a run's attempts failed, with the attempts behind each figure",
  request: { params: runParams, query: z.strictObject(whereQuery) },
  responses: { 200: json(failuresSchema.meta({ id: 'Failures' }), 'The analysis'), ...problems },
});

const getComparison = createRoute({
  method: 'get',
  path: '/comparisons',
  operationId: 'compare',
  summary: 'Whether a candidate did better than a baseline',
  request: {
    query: z.strictObject({
      baseline: z.string().describe('RUN:VARIANT, or RUN if it has one variant'),
      candidate: z.string(),
      ...whereQuery,
      gate: z
        .enum(['true', 'false'])
        .optional()
        .describe('Also decide whether the candidate may replace the baseline'),
      margin: share.describe('Gate, tolerating this drop in pass rate'),
      maxErrors: share.describe('Gate, allowing this share of attempts no score'),
    }),
  },
  responses: {
    200: json(gatedComparison.meta({ id: 'Comparison' }), 'Candidate minus baseline'),
    ...problems,
  },
});

export function addReportRoutes(api: Api, { services: { env } }: Backend): void {
  api.openapi(getReport, async (c) => {
    const { where, by, format } = c.req.valid('query');
    const built = await report(c.req.valid('param').runId, { by, where: pairsOf('where', where), env });
    if (format === 'json') return c.json(built, 200);
    return c.body(await renderReport(built, format), 200, {
      'content-type': `${mediaTypes[format]}; charset=utf-8`,
    });
  });

  api.openapi(getFailures, async (c) =>
    c.json(
      await failures(c.req.valid('param').runId, {
        where: pairsOf('where', c.req.valid('query').where),
        env,
      }),
      200,
    ),
  );

  api.openapi(getComparison, async (c) => {
    const { baseline, candidate, where, gate, margin, maxErrors } = c.req.valid('query');
    const gated = gate === 'true' || margin !== undefined || maxErrors !== undefined;
    return c.json(
      await compare(baseline, candidate, {
        gate: gated ? { margin, maxErrors } : undefined,
        where: pairsOf('where', where),
        env,
      }),
      200,
    );
  });
}
