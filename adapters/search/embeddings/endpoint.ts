import type { EmbeddingModelV3 } from '@ai-sdk/provider';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { EndpointEmbeddings } from '../../../domain/search/settings.js';
import { asProviderError } from '../../models/chat.js';
import { connectionTo } from '../../models/language-model.js';
import { withPatience } from '../../models/patience.js';
import { ProviderError } from '../../models/provider-error.js';
import type { Embedded, Embedder } from './embedder.js';

/** Well inside the 2,048 tokens of the shortest hosted models, for code. */
const mostCharacters = 4000;
const requestMs = 300_000;

export async function endpointEmbedder(spec: EndpointEmbeddings, env: Env): Promise<Embedder> {
  const model = await connect(spec, env);
  return {
    digest: (text) => Buffer.from(text.trim().slice(0, mostCharacters)).toString(),
    embed(texts, waiting) {
      const once = () => request(model, texts, waiting.signal);
      return withPatience(spec, once, waiting).catch((error: unknown) => {
        if (!(error instanceof ProviderError)) throw error;
        throw new Fault('permanent', `${error.describe(spec)}\nCheck search.embeddings.`, { cause: error });
      });
    },
  };
}

async function request(
  model: EmbeddingModelV3,
  texts: readonly string[],
  signal: AbortSignal,
): Promise<Embedded> {
  // Node 20 collects an AbortSignal.timeout that only AbortSignal.any holds, and it never fires.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Error('the request timed out')), requestMs);
  try {
    const abortSignal = AbortSignal.any([signal, late.signal]);
    const { embeddings, usage } = await model.doEmbed({ values: [...texts], abortSignal });
    if (embeddings.length !== texts.length)
      throw new Error(`${embeddings.length} vectors for ${texts.length} texts`);
    return { vectors: embeddings, tokens: usage?.tokens ?? 0 };
  } catch (error) {
    throw asProviderError(error);
  } finally {
    clearTimeout(timer);
  }
}

async function connect(spec: EndpointEmbeddings, env: Env): Promise<EmbeddingModelV3> {
  const connection = connectionTo(spec, env);
  switch (spec.provider) {
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(connection).embeddingModel(spec.model);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(connection).embeddingModel(spec.model);
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({ name: 'compatible', ...connection }).embeddingModel(spec.model);
    }
  }
}
