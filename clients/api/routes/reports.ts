import { createRoute } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { z } from 'zod';
import { explanation } from '../../../domain/explain/explanation.js';
import { failuresOf, failures as failuresSchema } from '../../../domain/report/failures.js';
import { gatedComparison } from '../../../domain/report/gate.js';
import { report as reportSchema } from '../../../domain/report/report.js';
import { selectWhere } from '../../../domain/report/selection.js';
import { renderReport } from '../../render/index.js';
import { compareIn, parseSide } from '../../sdk/compare.js';
import { explanationsOf } from '../../sdk/read-explanation.js';
import { readRun } from '../../sdk/read-run.js';
import { readReport } from '../../sdk/report.js';
import type { Api, Backend } from '../context.js';
import { RememberedAnswers } from '../finished-runs.js';
import { json, pairsOf, problems, repeatable, runParams, whereQuery } from '../operation.js';

const mediaTypes = { md: 'text/markdown', csv: 'text/csv', junit: 'application/xml' };
const share = z.coerce.number().min(0).max(1).optional();
const amount = z.coerce.number().min(0).optional();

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
      analyses: z.enum(['true', 'false']).default('true').describe('A large run is quicker without them'),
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

const getExplanations = createRoute({
  method: 'get',
  path: '/runs/{runId}/explanations',
  operationId: 'getExplanations',
  summary: "What has been measured of why a run's attempts failed: the newest findings on each variant",
  request: { params: runParams },
  responses: {
    200: json(z.object({ items: z.array(explanation.meta({ id: 'Explanation' })) }), 'The findings so far'),
    ...problems,
  },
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
      score: z.string().optional().describe('Compare this named score in place of passes'),
      margin: amount.describe('Gate, tolerating this drop in pass rate, or in the score'),
      maxErrors: share.describe('Gate, allowing this share of attempts or cases no score'),
      maxCostIncrease: amount.describe('Gate, allowing an attempt to be this much dearer: 0.2 is a fifth'),
      maxTimeIncrease: amount.describe('Gate, allowing it to be this much slower'),
    }),
  },
  responses: {
    200: json(gatedComparison.meta({ id: 'Comparison' }), 'Candidate minus baseline'),
    ...problems,
  },
});

export function addReportRoutes(api: Api, { services }: Backend): void {
  const answers = new RememberedAnswers(services);
  // Answers are cached as JSON text, so the cast restores the type that the route declares.
  const answer = async (c: Context, runIds: string[], build: () => Promise<string>, type?: string) =>
    c.body(await answers.get(c.req.url, runIds, build), 200, {
      'content-type': type ? `${type}; charset=utf-8` : 'application/json',
    }) as never;

  api.openapi(getReport, (c) => {
    const { runId } = c.req.valid('param');
    const { where, by, analyses, format } = c.req.valid('query');
    const build = async () => {
      const view = { by, where: pairsOf('where', where), analyses: analyses === 'true' };
      const report = await readReport(services, runId, view);
      return format === 'json' ? JSON.stringify(report) : renderReport(report, format);
    };
    return answer(c, [runId], build, format === 'json' ? undefined : mediaTypes[format]);
  });

  api.openapi(getFailures, (c) => {
    const { runId } = c.req.valid('param');
    const where = pairsOf('where', c.req.valid('query').where);
    return answer(c, [runId], async () =>
      JSON.stringify(failuresOf(selectWhere(await readRun(services, runId), where))),
    );
  });

  api.openapi(getExplanations, async (c) =>
    c.json({ items: await explanationsOf(services, c.req.valid('param').runId) }, 200),
  );

  api.openapi(getComparison, (c) => {
    const { baseline, candidate, where, gate, score, ...rules } = c.req.valid('query');
    const gated = gate === 'true' || Object.keys(rules).length > 0;
    const options = {
      score,
      gate: gated ? rules : undefined,
      where: pairsOf('where', where),
    };
    const runIds = [baseline, candidate].map((side) => parseSide(side).runId);
    return answer(c, runIds, async () =>
      JSON.stringify(await compareIn(services, baseline, candidate, options)),
    );
  });
}
