import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { Registry } from 'prom-client';
import { distFile } from '../../adapters/programs/dist.js';
import { NotFoundError } from '../../domain/problems.js';
import { oneLine } from '../../domain/report/text.js';
import { apiPath, createApi } from './api.js';
import { checkHostAndOrigin, checkToken } from './auth.js';
import type { ApiEnv, Backend } from './context.js';
import { Metrics } from './metrics.js';
import { problemOf, problemResponse } from './problem.js';
import { addHealthRoutes } from './routes/health.js';

const contentSecurityPolicy = {
  defaultSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:'],
  baseUri: ["'none'"],
  frameAncestors: ["'none'"],
};

/** The API, the health checks, the metrics and the dashboard. */
export function createApp(backend: Backend): Hono<ApiEnv> {
  const app = new Hono<ApiEnv>();
  const metrics = new Metrics(backend);
  addHealthRoutes(app, backend);
  app.use(
    metrics.timeRequests,
    secureHeaders({ contentSecurityPolicy, strictTransportSecurity: false }),
    checkHostAndOrigin(backend.auth),
  );
  app.use((c, next) => {
    c.header('cache-control', 'no-store');
    return next();
  });
  app.get('/metrics', checkToken(backend.auth), async (c) =>
    c.body(await metrics.text(), 200, { 'content-type': Registry.PROMETHEUS_CONTENT_TYPE }),
  );
  app.route(apiPath, createApi(backend));
  // The dashboard's files hold no data, and must load before it can ask for a token.
  app.get('*', serveStatic({ root: distFile('web') }));

  app.notFound((c) => {
    throw new NotFoundError(
      `There is no ${c.req.method} ${c.req.path}. ${apiPath}/openapi.json lists what there is.`,
    );
  });
  app.onError((error, c) => {
    const problem = problemOf(error, backend.services.env);
    if (problem.status >= 500) console.error(oneLine(`${c.req.method} ${c.req.path}: ${problem.detail}`));
    return problemResponse(c, problem);
  });
  return app;
}
