import type { EmbeddingModelV3 } from '@ai-sdk/provider';
import type { Env } from '../../../domain/env.js';
import { parsedOrText } from '../../../domain/gateway/draft.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { EndpointEmbeddings } from '../../../domain/search/settings.js';
import { asProviderError, Connection, readUpTo } from '../../models/connection.js';
import { type SdkSettings, sdkSettings } from '../../models/language-model.js';
import { failureIn, ProviderError } from '../../models/provider-error.js';
import { withRetries } from '../../models/retries.js';
import type { Embedded, Embedder } from './embedder.js';

/** Well inside the 2,048 tokens of the shortest hosted models, for code. */
const mostCharacters = 4000;
const requestMs = 300_000;
const maxReplyBytes = 256 * 2 ** 20;

export async function endpointEmbedder(spec: EndpointEmbeddings, env: Env): Promise<Embedder> {
  const connection = new Connection(spec, env);
  return {
    digest: (text) => Buffer.from(text.trim().slice(0, mostCharacters)).toString(),
    embed(texts, waiting) {
      const once = () => request(spec, connection, texts, waiting.signal);
      return withRetries(spec, once, waiting).catch((error: unknown) => {
        if (!(error instanceof ProviderError)) throw error;
        throw new Fault('permanent', `${error.describe(spec)}\nCheck search.embeddings.`, { cause: error });
      });
    },
  };
}

async function request(
  spec: EndpointEmbeddings,
  connection: Connection,
  texts: readonly string[],
  signal: AbortSignal,
): Promise<Embedded> {
  // Node 20 collects an AbortSignal.timeout that only AbortSignal.any holds, and it never fires.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Error('the request timed out')), requestMs);
  let said = '';
  const settings = sdkSettings(async (call) => {
    const { body } = await connection.post(call, AbortSignal.any([signal, late.signal]));
    said = (await readUpTo(body, maxReplyBytes)).text;
    return said;
  });
  try {
    const { embeddings, usage } = await (await embeddingModel(spec, settings)).doEmbed({
      values: [...texts],
    });
    said = '';
    if (embeddings.length !== texts.length)
      throw new Error(`${embeddings.length} vectors for ${texts.length} texts`);
    return { vectors: embeddings, tokens: usage?.tokens ?? 0 };
  } catch (error) {
    if (!said) throw asProviderError(error);
    throw failureIn(parsedOrText(said)) ?? asProviderError(`what came holds no vectors: ${said}`);
  } finally {
    clearTimeout(timer);
  }
}

async function embeddingModel(spec: EndpointEmbeddings, settings: SdkSettings): Promise<EmbeddingModelV3> {
  switch (spec.provider) {
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(settings).embeddingModel(spec.model);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings).embeddingModel(spec.model);
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ name: 'compatible', ...settings }).embeddingModel(spec.model);
    }
  }
}
