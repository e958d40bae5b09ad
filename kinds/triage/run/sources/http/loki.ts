import { RE2JS } from 're2js';
import { z } from 'zod';
import type { Env } from '../../../../../domain/env.js';
import { toMs } from '../../../../../domain/suite/fields.js';
import type { SourceSetting } from '../../../schema/sources.js';
import { type Asking, type Logs, QueryError, sourceDown } from '../source.js';
import { Api, type Request } from './api.js';
import { authorization } from './authorization.js';

/** A third member of an entry holds its structured metadata. */
const entry = z.tuple([z.string().regex(/^\d+$/), z.string()], z.unknown());
const streams = z.object({ data: z.object({ result: z.array(z.object({ values: z.array(entry) })) }) });

/** The agent's words are escaped, so only their length can be its fault. Loki's own limits answer 400 too. */
const tooLong = /^HTTP 41[34]|parse error/;

const nanos = (ms: number) => `${ms}000000`;

export function loki(setting: SourceSetting<'logs', 'loki'>, env: Env): Logs {
  const { url, tenant, selector, lookback, limit } = setting;
  const headers = { ...authorization('logs', setting, env), ...(tenant && { 'x-scope-orgid': tenant }) };
  const api = new Api('logs', url, headers, setting, env);

  /** Loki has no page tokens. It sends the newest lines before `end`, and a caller goes on by moving `end`. */
  function range(words: string[], most: number, { asOf = Date.now() }: Asking): Request {
    const filters = words.map((word) => ` |~ ${JSON.stringify(`(?i)${RE2JS.quote(word)}`)}`);
    const window = { start: nanos(asOf - toMs(lookback)), end: nanos(asOf + 1) };
    const query = { query: selector + filters.join(''), ...window, limit: most, direction: 'backward' };
    return { path: '/loki/api/v1/query_range', query };
  }

  return {
    ping: (asking) => api.require(range([], limit + 1, asking), asking),
    async search(words, asking) {
      const reply = await api
        .json(range(words, limit + 1, asking), streams, asking)
        .catch((error: unknown) => {
          throw error instanceof QueryError && !tooLong.test(error.message)
            ? sourceDown('logs', error)
            : error;
        });
      if (!reply) throw sourceDown('logs', `${url} has no query_range`);
      const lines = reply.data.result
        .flatMap(({ values }) => values)
        .sort(([a], [b]) => Number(BigInt(a) - BigInt(b)))
        .map(([at, line]) => `${new Date(Number(at.slice(0, -6))).toISOString()} ${line.trimEnd()}`);
      return { items: lines.slice(-limit), more: lines.length > limit };
    },
  };
}
