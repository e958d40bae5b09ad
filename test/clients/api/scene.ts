import { EventSourceParserStream } from 'eventsource-parser/stream';
import { vi } from 'vitest';
import { serve } from '../../../clients/api/serve.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';

export const right = { text: '{"verdict": "unknown", "summary": "Too little to go on", "evidence": []}' };
export const wrong = { text: 'Have you tried turning it off and on again?' };

/** Triage cards need no sandbox, which makes them the cheapest attempts there are. */
export function cards(count: number) {
  return Array.from({ length: count }, (_, at) => ({
    id: `c${at + 1}`,
    report: `Report c${at + 1}.`,
    expected_verdict: 'unknown',
    labels: { parity: at % 2 ? 'even' : 'odd' },
  }));
}

export const cardOf = (request) => /Report (\S+)\./.exec(request.messages[0].text)?.[1];

export function eventually(check) {
  return vi.waitFor(check, { timeout: 200_000, interval: 200 });
}

/** Holds up whoever awaits `opened`. */
export function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** A project, a server with its worker, and a provider whose models answer as `scripts` says, or else rightly. */
export async function scene(files = {}, env = {}) {
  const scripts = {};
  const model = await scriptedModel((request) => scripts[request.model]?.(request) ?? right);
  const home = await project(files, env);
  const start = (options = {}) => serve({ port: 0, env: home.env, ...options });
  let server = await start();
  const authorization = home.env.RETRIAL_API_TOKEN && {
    authorization: `Bearer ${home.env.RETRIAL_API_TOKEN}`,
  };

  async function call(method, path, body?, headers = {}) {
    const response = await fetch(`${server.url}/api/v1${path}`, {
      method,
      headers: {
        ...authorization,
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  async function ok(method, path, body?, headers?) {
    const response = await call(method, path, body, headers);
    if (response.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(response.body)}`);
    return response.body;
  }

  async function* events(path, headers = {}) {
    const response = await fetch(`${server.url}/api/v1${path}`, {
      headers: { ...authorization, ...headers },
    });
    const stream = response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    for await (const { event, id, data } of stream) yield { event, id, data: JSON.parse(data) };
  }

  const reaches = (runId, isWanted) =>
    eventually(async () => {
      const status = await ok('GET', `/runs/${runId}`);
      if (!isWanted(status)) throw new Error(`Not there yet: ${JSON.stringify(status)}`);
      return status;
    });
  const finished = (runId) => reaches(runId, ({ state }) => state === 'finished');

  return {
    ...home,
    scripts,
    call,
    ok,
    events,
    reaches,
    finished,
    get url() {
      return server.url;
    },
    /** Each variant gets the model that `variants` maps it to. A call costs $1. */
    suite(variants, fields = {}) {
      const spec = (name) => ({
        ...model.spec(),
        model: name,
        price: { input: 10_000, output: 0 },
        retryFor: '1ms',
      });
      return {
        cases: 'cards.yaml',
        attempts: 1,
        models: Object.fromEntries(Object.values(variants).map((name) => [name, spec(name)])),
        variants: Object.entries(variants).map(([id, name]) => ({ id, model: name })),
        ...fields,
      };
    },
    calls: (name) => model.requests.filter((request) => request.model === name),
    /** Posts a run, a rerun or a regrade, and gives its report and the model calls that it made. */
    async complete(path, body) {
      const before = model.requests.length;
      const { runId, tally } = await finished((await ok('POST', path, body)).runId);
      const calls = model.requests
        .slice(before)
        .map((request) => `${request.model} ${cardOf(request) ?? ''}`.trim());
      return { ...(await ok('GET', `/runs/${runId}/report`)), tally, calls: calls.sort() };
    },
    async restart(options?) {
      await server.close();
      server = await start(options);
    },
    async close() {
      await model.close();
      await server.close();
      await home.close();
    },
  };
}
