import { RE2JS } from 're2js';
import { z } from 'zod';
import { toMs } from '../../../domain/suite/fields.js';
import type { SourceSetting } from '../../../domain/triage/sources.js';
import type { Env } from '../../services.js';
import { type Asking, type Logs, sourceDown } from '../source.js';
import { Api } from './api.js';
import { authorization } from './authorization.js';

/** A third member of an entry holds its structured metadata. */
const entry = z.tuple([z.string().regex(/^\d+$/), z.string()], z.unknown());
const streams = z.object({ data: z.object({ result: z.array(z.object({ values: z.array(entry) })) }) });

const nanos = (ms: number) => `${ms}000000`;

export function loki(setting: SourceSetting<'logs', 'loki'>, env: Env): Logs {
  const { url, tenant, selector, lookback, limit } = setting;
  const headers = { ...authorization('logs', setting, env), ...(tenant && { 'x-scope-orgid': tenant }) };
  const api = new Api('logs', url, headers, setting);

  /** Loki has no page tokens. It sends the newest lines before `end`, and a caller goes on by moving `end`. */
  function range(words: string[], most: number, { asOf = Date.now() }: Asking) {
    const filters = words.map((word) => ` |~ ${JSON.stringify(`(?i)${RE2JS.quote(word)}`)}`);
    const window = { start: nanos(asOf - toMs(lookback)), end: nanos(asOf + 1) };
    const query = { query: selector + filters.join(''), ...window, limit: most, direction: 'backward' };
    return { path: '/loki/api/v1/query_range', query };
  }

  return {
    // With the suite's selector and lookback proved here, a later 400 can only be the agent's.
    ping: (asking) => api.require(range([], 1, asking), asking),
    async search(words, asking) {
      const reply = await api.json(range(words, limit + 1, asking), streams, asking);
      if (!reply) throw sourceDown('logs', `${url} has no query_range`);
      const lines = reply.data.result
        .flatMap(({ values }) => values)
        .sort(([a], [b]) => Number(BigInt(a) - BigInt(b)))
        .map(([at, line]) => `${new Date(Number(at.slice(0, -6))).toISOString()} ${line.trimEnd()}`);
      return { items: lines.slice(-limit), more: lines.length > limit };
    },
  };
}
