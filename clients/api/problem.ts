import { STATUS_CODES } from 'node:http';
import { isGrpcServiceError } from '@temporalio/client';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { ConflictError, InputError, messageOf, NotFoundError } from '../../domain/problems.js';
import { Redactor } from '../../domain/trace/redactor.js';
import type { ApiProblem } from './schemas.js';

export function problemOf(error: unknown, env: Env): ApiProblem {
  const status = statusOf(error);
  const said = messageOf(error);
  // Errors that nobody foresaw are the ones that might quote a secret.
  const detail = status >= 500 ? new Redactor(env).text(said) : said;
  const problems = error instanceof InputError ? error.problems : undefined;
  return { type: 'about:blank', title: STATUS_CODES[status] ?? '', status, detail, problems };
}

export function problemResponse(c: Context, problem: ApiProblem): Response {
  return c.json(problem, problem.status as ContentfulStatusCode, {
    'content-type': 'application/problem+json',
  });
}

function statusOf(error: unknown): number {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof NotFoundError) return 404;
  if (error instanceof ConflictError) return 409;
  if (error instanceof InputError) return 400;
  const isOutage =
    error instanceof Fault
      ? error.kind === 'store'
      : error instanceof Error && [error, error.cause].some(isGrpcServiceError);
  return isOutage ? 503 : 500;
}
