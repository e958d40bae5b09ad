import { Octokit, RequestError } from 'octokit';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import { fetchFor } from '../proxy.js';

/** An hourly quota that is further than this from its reset is better reported than waited for. */
const longestWaitSeconds = 300;
const mostWaits = 3;

export function tokenOf(env: Env): string | undefined {
  return env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim() || undefined;
}

function apiUrlOf(env: Env): string {
  return (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, '');
}

export function openGitHub(env: Env, progress?: (text: string) => void): Octokit {
  const onLimit = (seconds: number, _request: unknown, _client: unknown, waits: number) => {
    const willWait = seconds <= longestWaitSeconds && waits < mostWaits;
    if (willWait) progress?.(`Waiting ${seconds} s for GitHub's rate limit`);
    return willWait;
  };
  return new Octokit({
    auth: tokenOf(env),
    baseUrl: apiUrlOf(env),
    request: { fetch: fetchFor(env) },
    userAgent: 'retrial',
    throttle: { onRateLimit: onLimit, onSecondaryRateLimit: onLimit },
    retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 406, 410, 422, 429, 451] },
  });
}

export function hasStatus(error: unknown, ...statuses: number[]): error is RequestError {
  return error instanceof RequestError && statuses.includes(error.status);
}

/** Says what a failed request means. An InputError is about one pull request; any other would meet them all. */
export function explained(error: unknown, name: string, env: Env): unknown {
  if (!(error instanceof RequestError)) return error;
  const needsToken = tokenOf(env) === undefined;
  if (hasStatus(error, 404, 410)) {
    const fix = needsToken
      ? 'Check that it is a pull request. A private one needs GITHUB_TOKEN'
      : 'Check that it is a pull request, and that GITHUB_TOKEN can read it';
    return new InputError([{ message: `GitHub cannot find ${name}`, fix }]);
  }
  return new Error(`Cannot import ${name}: ${whyRefused(error, env)}`, { cause: error });
}

function whyRefused({ status, response, message }: RequestError, env: Env): string {
  if (!response) return `${apiUrlOf(env)} cannot be reached (${message})`;
  if (status === 401)
    return 'GitHub refuses the token. Renew GITHUB_TOKEN, or unset it for a public repository';
  if (response.headers['x-ratelimit-remaining'] !== '0') return `GitHub answered ${status}: ${message}`;
  const reset = new Date(Number(response.headers['x-ratelimit-reset']) * 1000).toLocaleTimeString();
  const advice = tokenOf(env)
    ? 'Run this again then'
    : 'Set GITHUB_TOKEN for a higher one, or run this again then';
  return `GitHub's rate limit is used up until ${reset}. ${advice}: what is imported so far is kept`;
}
