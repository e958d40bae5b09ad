import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Services } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { readRecord } from '../../../adapters/store/records.js';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { attemptNamed } from '../../../domain/runs/lookup.js';
import { isRetried } from '../../../domain/runs/result.js';
import { type TraceEvent, traceEvent } from '../../../domain/trace/events.js';
import type { Api, Backend } from '../context.js';
import { pollingStream } from '../events.js';
import { attemptQuery, eventStream, json, problems, runParams } from '../operation.js';
import { paged, pageQuery } from '../paging.js';
import { tracePage } from '../schemas.js';

const seq = z.coerce.number().int().min(-1).optional();

const getTrace = createRoute({
  method: 'get',
  path: '/runs/{runId}/trace',
  operationId: 'getTrace',
  summary: "An attempt's prompts, replies, tool calls and results, so far",
  request: { params: runParams, query: attemptQuery.extend(pageQuery(1000, 20_000)) },
  responses: { 200: json(tracePage, 'A page of events'), ...problems },
});

const watchTrace = createRoute({
  method: 'get',
  path: '/runs/{runId}/trace/events',
  operationId: 'watchTrace',
  summary: 'Follow an attempt as it runs',
  request: {
    params: runParams,
    query: attemptQuery.extend({ after: seq.describe('Only the events past this seq') }),
    headers: z.object({ 'last-event-id': seq }),
  },
  responses: {
    200: eventStream(
      '`trace` events, each a TraceEvent with its seq as id, then `end` with the `outcome`, which is null if the run ended first',
    ),
    ...problems,
  },
});

export function addTraceRoutes(api: Api, backend: Backend): void {
  const { services } = backend;
  const { runs } = services;
  const known = async (ref: AttemptRef): Promise<AttemptRef> => attemptNamed(await runs.get(ref.runId), ref);

  api.openapi(getTrace, async (c) => {
    const query = c.req.valid('query');
    const trace = await runs.trace(await known({ ...c.req.valid('param'), ...query }));
    return c.json(
      paged(trace, query, ({ seq, at }) => `${seq} ${at}`),
      200,
    );
  });

  api.openapi(watchTrace, async (c) => {
    const ref = await known({ ...c.req.valid('param'), ...c.req.valid('query') });
    const after = c.req.valid('header')['last-event-id'] ?? c.req.valid('query').after ?? -1;
    let last: TraceEvent | undefined;
    return pollingStream(c, backend, async (send) => {
      // Read before the events, so that none is written between the last of them and the end.
      const [ending, result] = [await runs.ending(ref.runId), await runs.result(ref)];
      for await (const event of eventsPast(services, ref, last)) {
        if (event.seq > after) await send('trace', event, event.seq);
        last = event;
      }
      if (!ending && (!result || isRetried(result, last ? [last] : []))) return false;
      await send('end', { outcome: result?.outcome ?? null });
      return true;
    });
  });
}

/** After the first look, only the journal's next object need be asked for. */
async function* eventsPast(
  { runs, store }: Services,
  ref: AttemptRef,
  last: TraceEvent | undefined,
): AsyncGenerator<TraceEvent> {
  if (!last) return yield* (await runs.trace(ref)).filter(({ type }) => type !== 'late_call');
  for (let next = last.seq + 1; ; next++) {
    const event = await readRecord(store, keys.event(ref, next), traceEvent);
    if (!event) return;
    yield event;
  }
}
