import { createRequire } from 'node:module';
import { createRoute, OpenAPIHono } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import { InputError } from '../../domain/problems.js';
import { checkToken } from './auth.js';
import { checkBody } from './check-body.js';
import type { Api, ApiEnv, Backend } from './context.js';
import { json, problems } from './operation.js';
import { addAttemptRoutes } from './routes/attempts.js';
import { addCampaignRoutes } from './routes/campaigns.js';
import { addNewRunRoutes } from './routes/new-runs.js';
import { addReportRoutes } from './routes/reports.js';
import { addRunRoutes } from './routes/runs.js';
import { addSteeringRoutes } from './routes/steering.js';
import { addTraceRoutes } from './routes/traces.js';
import { session } from './schemas.js';

/**
 * Refuses unknown query parameters. Otherwise an option put there by mistake, such as `?dryRun=true`, would be
 * ignored and the run started.
 */
const checkQuery: MiddlewareHandler = (c, next) => {
  const names = ['POST', 'PATCH'].includes(c.req.method) ? Object.keys(c.req.query()) : [];
  if (names.length === 0) return next();
  const message = `a ${c.req.method} takes no query parameters. Its options go in the body`;
  throw new InputError(names.map((field) => ({ field, message })));
};

export const apiPath = '/api/v1';

const { version, description } = createRequire(import.meta.url)('retrial/package.json');
const areas = [
  addRunRoutes,
  addNewRunRoutes,
  addSteeringRoutes,
  addReportRoutes,
  addAttemptRoutes,
  addTraceRoutes,
  addCampaignRoutes,
];

const getSession = createRoute({
  method: 'get',
  path: '/session',
  operationId: 'getSession',
  summary: 'What this token may do',
  responses: { 200: json(session, 'The session'), ...problems },
});

/** Everything below `apiPath`. */
export function createApi(backend: Backend): Api {
  const api = new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (result.success) return;
      const where = result.target === 'json' ? 'body' : result.target;
      throw new InputError(
        result.error.issues.map(({ path, message }) => ({ field: path.join('.') || where, message })),
      );
    },
  });
  api.use(checkToken(backend.auth), checkQuery, checkBody);
  api.openapi(getSession, (c) =>
    c.json({ readOnly: c.get('readOnly'), version, uiUrl: backend.temporal.uiUrl }, 200),
  );
  for (const addRoutes of areas) addRoutes(api, backend);

  api.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  const head = {
    openapi: '3.1.0',
    info: { title: 'Retrial', version, description },
    servers: [{ url: '/' }],
    security: [{ token: [] }],
  };
  api.get('/openapi.json', (c) => c.json(new OpenAPIHono().route(apiPath, api).getOpenAPI31Document(head)));
  return api;
}
