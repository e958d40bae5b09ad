import type { MiddlewareHandler } from 'hono';
import { InputError } from '../../domain/problems.js';

/** An option put in the query, such as `?dryRun=true`, would otherwise be passed over, and the run started. */
export const checkQuery: MiddlewareHandler = (c, next) => {
  const names = ['POST', 'PATCH'].includes(c.req.method) ? Object.keys(c.req.query()) : [];
  if (names.length === 0) return next();
  const message = `a ${c.req.method} takes no query parameters. Its options go in the body`;
  throw new InputError(names.map((field) => ({ field, message })));
};
