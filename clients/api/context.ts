import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Services } from '../../adapters/services.js';
import type { Temporal } from '../../adapters/temporal/connection.js';

export interface AuthSettings {
  token?: string;
  readToken?: string;
  /** The names that it answers to, besides localhost and addresses. */
  hosts: string[];
}

/** What the routes work with. None of it is state: that is all in the store and in Temporal. */
export interface Backend {
  readonly services: Services;
  readonly temporal: Temporal;
  readonly auth: AuthSettings;
  /** Whether this process has a worker, and so must have the keys that a suite names. */
  readonly runsHere: boolean;
  /** Aborted when the server is closing. */
  readonly closing: AbortSignal;
}

export type ApiEnv = { Variables: { readOnly: boolean } };
export type Api = OpenAPIHono<ApiEnv>;
