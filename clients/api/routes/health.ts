import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { keys } from '../../../adapters/store/keys.js';
import type { ApiEnv, Backend } from '../context.js';

const deadlineMs = 3000;

/** Probes carry no token and use whatever Host they like, so these say which part is down, and no more. */
export function addHealthRoutes(app: Hono<ApiEnv>, { services, temporal }: Backend): void {
  const { client, namespace } = temporal;
  const checks = {
    'The store': () => services.store.has(keys.run('readiness')),
    Temporal: () =>
      client.withDeadline(Date.now() + deadlineMs, () =>
        client.workflowService.describeNamespace({ namespace }),
      ),
  };
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.get('/readyz', async (c) => {
    for (const [name, check] of Object.entries(checks)) {
      await check().catch((cause: unknown) => {
        throw new HTTPException(503, { message: `${name} cannot be reached.`, cause });
      });
    }
    return c.json({ status: 'ok' });
  });
}
