import { z } from 'zod';
import type { Env } from '../../../../../domain/env.js';
import { type Issue, issueAsOf } from '../../../schema/issue.js';
import type { SourceName, SourceSetting } from '../../../schema/sources.js';
import {
  type Asking,
  type Code,
  type CodeHit,
  type Found,
  firstOf,
  type Issues,
  sourceDown,
} from '../source.js';
import { Api, type Request } from './api.js';
import { authorization } from './authorization.js';

const text = z
  .string()
  .nullish()
  .transform((body) => body ?? '');

const ticket = z
  .object({
    number: z.int(),
    title: z.string(),
    body: text,
    created_at: z.string(),
    closed_at: z.string().nullish(),
  })
  .transform(({ number, ...rest }): Issue => ({ id: String(number), ...rest, comments: [] }));

const comment = z
  .object({ user: z.object({ login: z.string() }).nullish(), created_at: z.string(), body: text })
  .transform(({ user, created_at, body }) => ({ author: user?.login ?? 'someone', at: created_at, body }));

const match = z
  .object({ path: z.string(), text_matches: z.array(z.object({ fragment: z.string() })).default([]) })
  .transform(
    ({ path, text_matches }): CodeHit => ({ path, text: text_matches.map((m) => m.fragment).join('\n') }),
  );

const mostComments = 300;

function apiOf(name: SourceName, setting: SourceSetting<'issues', 'github'>, env: Env): Api {
  return new Api(
    name,
    setting.url,
    { ...authorization(name, setting, env), 'user-agent': 'retrial' },
    setting,
    env,
  );
}

/** In quotes, a word such as `repo:other/secret` or `OR` is only text to look for. */
function searchOf(words: string[], qualifiers: string[], limit: number): Request['query'] {
  const terms = words.map((word) => `"${word.replace(/["\\]/g, ' ')}"`);
  return { q: [...terms, ...qualifiers].join(' '), per_page: Math.min(limit + 1, 100) };
}

/** A search that times out at GitHub answers 200, with what it had found by then. */
async function searched<T>(
  api: Api,
  request: Request,
  item: z.ZodType<T>,
  limit: number,
  asking: Asking,
): Promise<Found<T>> {
  let timedOut = false;
  const page = z
    .object({ incomplete_results: z.boolean().optional(), items: z.array(item) })
    .transform((found) => {
      timedOut ||= found.incomplete_results === true;
      return found.items;
    });
  const { items, more } = firstOf(await api.list(request, page, limit + 1, asking), limit);
  if (timedOut && items.length === 0)
    throw sourceDown(api.name, 'its search timed out before it found anything');
  return { items, more: more || timedOut };
}

export function githubIssues(setting: SourceSetting<'issues', 'github'>, env: Env): Issues {
  const { repo, limit } = setting;
  const api = apiOf('issues', setting, env);
  return {
    // A token that may not read issues would get a 422 from a search, which reads as the agent's mistake.
    ping: (asking) => api.require({ path: `/repos/${repo}/issues`, query: { per_page: 1 } }, asking),
    async search(words, asking) {
      const { asOf } = asking;
      // Comments are not searched, since one written after the report could bring its ticket up.
      const qualifiers = [`repo:${repo}`, 'is:issue', 'in:title,body'];
      if (asOf) qualifiers.push(`created:<=${new Date(asOf).toISOString().slice(0, 19)}Z`);
      const request = { path: '/search/issues', query: searchOf(words, qualifiers, limit) };
      const { items, more } = await searched(api, request, ticket, limit, asking);
      return { items: items.flatMap((issue) => issueAsOf(issue, asOf) ?? []), more };
    },
    async read(id, asking) {
      const path = `/repos/${repo}/issues/${id}`;
      const issue = /^\d+$/.test(id) && (await api.json({ path }, ticket, asking));
      if (!issue) return undefined;
      const request = { path: `${path}/comments`, query: { per_page: 100 } };
      const comments = await api.list(request, z.array(comment), mostComments, asking);
      return issueAsOf({ ...issue, comments }, asking.asOf);
    },
  };
}

export function githubCode(setting: SourceSetting<'code', 'github'>, env: Env): Code {
  const { repo, ref, limit } = setting;
  const api = apiOf('code', setting, env);
  return {
    ping: (asking) => api.require({ path: `/repos/${repo}/contents/`, query: { ref } }, asking),
    async search(words, asking) {
      const query = searchOf(words, [`repo:${repo}`], limit);
      const request = { path: '/search/code', query, accept: 'application/vnd.github.text-match+json' };
      const { items, more } = await searched(api, request, match, limit, asking);
      // GitHub searches only the default branch, whose fragments could show a fix made after `ref`.
      return { items: ref ? items.map(({ path }) => ({ path, text: '' })) : items, more };
    },
    read(file, asking) {
      const path = `/repos/${repo}/contents/${file.split('/').map(encodeURIComponent).join('/')}`;
      return api.text({ path, query: { ref }, accept: 'application/vnd.github.raw+json' }, asking);
    },
  };
}
