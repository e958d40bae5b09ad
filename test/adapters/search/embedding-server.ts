import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { termId } from '../../../domain/search/vectors.js';

const synonyms = { automobile: 'car', velocity: 'speed' };

/** A scripted model behind OpenAI's and Google's embedding APIs: a bag of words that knows two synonyms. */
export async function embeddingServer() {
  const state = {
    texts: [] as string[],
    keys: new Set<unknown>(),
    /** Another salt is another model. */
    salt: '',
    /** Gives a status to fail with, or a promise to wait for. */
    intercept: (_texts: string[]): number | Promise<void> | undefined => undefined,
  };
  const vectorOf = (text: string) => {
    const vector = Array(256).fill(0);
    for (const word of text.toLowerCase().match(/[a-z]+/g) ?? [])
      vector[termId(state.salt + (synonyms[word] ?? word)) % 256]++;
    return vector;
  };
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as { input?: string[]; requests?: { content }[]; content? };
    const texts = body.input ?? (body.requests ?? [body]).map(({ content }) => content.parts[0].text);
    const status = (await state.intercept(texts)) ?? 200;
    response.writeHead(status, { 'content-type': 'application/json', 'retry-after-ms': '1' });
    if (status !== 200) return response.end(JSON.stringify({ error: { message: 'scripted failure' } }));
    state.texts.push(...texts);
    state.keys.add(request.headers.authorization ?? request.headers['x-goog-api-key']);
    const vectors = texts.map(vectorOf);
    const google = body.requests
      ? { embeddings: vectors.map((values) => ({ values })) }
      : { embedding: { values: vectors[0] } };
    const openai = {
      data: vectors.map((embedding, index) => ({ embedding, index })),
      usage: { prompt_tokens: 7 * texts.length },
    };
    response.end(JSON.stringify(body.input ? openai : google));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return Object.assign(state, {
    spec: { provider: 'openai-compatible', model: 'bag', baseUrl } as const,
    flags: ['--embeddings', 'openai-compatible/bag', '--base-url', baseUrl],
    close: () => server.close().closeAllConnections(),
  });
}
