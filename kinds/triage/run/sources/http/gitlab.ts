import { z } from 'zod';
import type { Env } from '../../../../../domain/env.js';
import { type Issue, issueAsOf } from '../../../schema/issue.js';
import type { SourceName, SourceSetting } from '../../../schema/sources.js';
import { type Code, type CodeHit, firstOf, holdsAll, type Issues } from '../source.js';
import { Api } from './api.js';
import { authorization } from './authorization.js';

const ticket = z
  .object({
    iid: z.int(),
    title: z.string(),
    description: z.string().nullish(),
    created_at: z.string(),
    closed_at: z.string().nullish(),
  })
  .transform(
    ({ iid, description, ...rest }): Issue => ({
      id: String(iid),
      body: description ?? '',
      ...rest,
      comments: [],
    }),
  );

const note = z.object({
  author: z.object({ username: z.string() }),
  created_at: z.string(),
  body: z.string(),
  /** Written by GitLab itself, as "changed the milestone" is. */
  system: z.boolean(),
});

const blob = z
  .object({ path: z.string(), startline: z.int(), data: z.string() })
  .transform(({ path, startline, data }): CodeHit => ({ path, line: startline, text: data }));

const mostNotes = 300;
/** How many hits on one word are sifted for the others. Each page counts against the rate limit on searches. */
const mostSifted = 300;

function apiOf(name: SourceName, setting: SourceSetting<'issues', 'gitlab'>, env: Env): Api {
  const base = `${setting.url.replace(/(\/api\/v4)?\/*$/, '')}/api/v4/projects/${encodeURIComponent(setting.project)}`;
  return new Api(name, base, authorization(name, setting, env), setting, env);
}

export function gitlabIssues(setting: SourceSetting<'issues', 'gitlab'>, env: Env): Issues {
  const { limit } = setting;
  const api = apiOf('issues', setting, env);
  return {
    ping: (asking) => api.require({ path: '/issues', query: { per_page: 1 } }, asking),
    async search(words, asking) {
      const { asOf } = asking;
      const query = {
        search: words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(' '),
        per_page: Math.min(limit + 1, 100),
        created_before: asOf && new Date(asOf).toISOString(),
      };
      const found = await api.list({ path: '/issues', query }, z.array(ticket), limit + 1, asking);
      return firstOf(
        found.flatMap((issue) => issueAsOf(issue, asOf) ?? []),
        limit,
      );
    },
    async read(id, asking) {
      const issue = /^\d+$/.test(id) && (await api.json({ path: `/issues/${id}` }, ticket, asking));
      if (!issue) return undefined;
      const request = { path: `/issues/${id}/notes`, query: { sort: 'asc', per_page: 100 } };
      const comments = (await api.list(request, z.array(note), mostNotes, asking))
        .filter(({ system }) => !system)
        .map(({ author, created_at, body }) => ({ author: author.username, at: created_at, body }));
      return issueAsOf({ ...issue, comments }, asking.asOf);
    },
  };
}

export function gitlabCode(setting: SourceSetting<'code', 'gitlab'>, env: Env): Code {
  const { ref, limit } = setting;
  const api = apiOf('code', setting, env);
  return {
    ping: (asking) =>
      api.require({ path: `/repository/commits/${encodeURIComponent(ref ?? 'HEAD')}` }, asking),
    async search(words, asking) {
      // GitLab's basic search takes the whole query for one phrase, so it is sent the rarest-looking word.
      const [longest, ...others] = words.toSorted((a, b) => b.length - a.length);
      const most = Math.max(limit + 1, others.length > 0 ? mostSifted : 0);
      const query = { scope: 'blobs', ref, search: longest, per_page: Math.min(most, 100) };
      const hits = await api.list({ path: '/search', query }, z.array(blob), most, asking);
      const kept = hits.filter(({ path, text }) => holdsAll(`${path} ${text}`, others));
      return { items: kept.slice(0, limit), more: kept.length > limit || hits.length >= most };
    },
    read: (file, asking) =>
      api.text(
        { path: `/repository/files/${encodeURIComponent(file)}/raw`, query: { ref: ref ?? 'HEAD' } },
        asking,
      ),
  };
}
