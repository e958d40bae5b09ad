/** A suite can run commands, so whoever can reach the API can run them too. */

import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import type { ApiEnv, AuthSettings } from './context.js';

const loopback = /^(localhost|127(\.\d{1,3}){3}|::1)$/i;

/** Refuses any setting that would let others in without a token. */
export function accessOf(env: Env, host: string, allowedHosts: string[] = []): AuthSettings {
  const [token, readToken] = ['RETRIAL_API_TOKEN', 'RETRIAL_API_READ_TOKEN'].map((name) =>
    tokenIn(env, name),
  );
  const written = [...allowedHosts, ...(env.RETRIAL_API_HOSTS ?? '').split(',')].filter((name) =>
    name.trim(),
  );
  const needsToken = (why: string) =>
    new InputError([
      {
        message: `${why} needs a token, since a suite can run commands.`,
        fix: 'Set one: export RETRIAL_API_TOKEN=$(openssl rand -hex 24)',
      },
    ]);
  if (!token && !loopback.test(host)) throw needsToken(`Listening on ${host || 'every address'}`);
  if (!token && written.length > 0) throw needsToken('Answering to other host names');
  if (!token && readToken) throw needsToken('Keeping viewers read-only');
  if (token && token === readToken)
    throw new InputError('RETRIAL_API_READ_TOKEN must differ from RETRIAL_API_TOKEN.');
  return { token, readToken, hosts: [...written.map(hostNameOf), host.toLowerCase()] };
}

/** A page on another site can make a browser send requests here, directly or by pointing its own name at us. */
export function checkHostAndOrigin({ hosts }: AuthSettings): MiddlewareHandler {
  return async (c, next) => {
    const { host, hostname } = new URL(c.req.url);
    if (hostname !== 'localhost' && !isIP(hostname.replace(/^\[|\]$/g, '')) && !hosts.includes(hostname)) {
      throw new HTTPException(403, {
        message: `The Host ${hostname} is not allowed. Add it with --allow-host or RETRIAL_API_HOSTS.`,
      });
    }
    const origin = c.req.header('origin');
    const from = origin !== undefined && URL.canParse(origin) ? new URL(origin) : undefined;
    // A proxy may have rewritten the Host header, so an origin in the allowed hosts is accepted too. An origin on
    // another port of this machine is not.
    const listed =
      from && hosts.includes(from.hostname) && !isIP(from.hostname) && from.hostname !== 'localhost';
    if (origin !== undefined && from?.host !== host && !listed) {
      throw new HTTPException(403, { message: `Requests from the Origin ${origin} are not allowed.` });
    }
    await next();
  };
}

export function checkToken({ token, readToken }: AuthSettings): MiddlewareHandler<ApiEnv> {
  return async (c, next) => {
    const [, given] = /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '') ?? [];
    const readOnly = token !== undefined && !matches(given, token);
    if (readOnly && !matches(given, readToken)) {
      c.header('www-authenticate', given ? 'Bearer error="invalid_token"' : 'Bearer');
      throw new HTTPException(401, {
        message: given ? 'The token is wrong.' : 'Send a token in the header "Authorization: Bearer TOKEN".',
      });
    }
    if (readOnly && !['GET', 'HEAD'].includes(c.req.method))
      throw new HTTPException(403, { message: 'This token is read-only.' });
    c.set('readOnly', readOnly);
    await next();
  };
}

function tokenIn(env: Env, name: string): string | undefined {
  const token = env[name]?.trim() || undefined;
  if (token && /[^ -~]/.test(token))
    throw new InputError(`${name} must be printable ASCII, to fit in a header.`);
  return token;
}

function hostNameOf(written: string): string {
  const url = /^\s*https?:\/\//i.test(written) ? written : `http://${written.trim()}`;
  if (URL.canParse(url) && !url.includes('*')) return new URL(url).hostname;
  throw new InputError(`"${written}" is not a host name, such as evals.example.com.`);
}

function matches(given: string | undefined, token: string | undefined): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return given !== undefined && token !== undefined && timingSafeEqual(digest(given), digest(token));
}
