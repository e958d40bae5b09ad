import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Services } from '../../adapters/services.js';
import type { Engine } from '../../adapters/temporal/engine.js';

export interface Access {
  token?: string;
  readToken?: string;
  /** The names that it answers to, besides localhost and addresses. */
  hosts: string[];
}

/** What the routes work with. None of it is state: that is all in the store and in Temporal. */
export interface Backend {
  readonly services: Services;
  readonly engine: Engine;
  readonly access: Access;
  /** Whether this process has a worker, and so must have the keys that a suite names. */
  readonly runsHere: boolean;
  /** Aborted when the server is closing. */
  readonly closing: AbortSignal;
}

export type ApiEnv = { Variables: { readOnly: boolean } };
export type Api = OpenAPIHono<ApiEnv>;
