import type { JSONObject, LanguageModelV3 } from '@ai-sdk/provider';
import type { Env } from '../../domain/env.js';
import { baseUrlOf, type Model, type Provider } from '../../domain/suite/model.js';
import { apiKeyOf } from './api-key.js';
import { patientFetch } from './patient-fetch.js';

interface Connection {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

export interface ProviderModel {
  languageModel: LanguageModelV3;
  /** The key under which the provider's package looks for its options. */
  namespace: string;
  options?: JSONObject;
}

const factories: Record<Provider, (model: Model, connection: Connection) => Promise<ProviderModel>> = {
  async openai(model, connection) {
    const provider = (await import('@ai-sdk/openai')).createOpenAI(connection);
    // Some of OpenAI's models exist only in the Responses API, while proxies mostly speak only chat.
    const api = model.api ?? (model.baseUrl ? 'chat' : 'responses');
    // With nothing stored at OpenAI, the journal alone is enough to resume.
    const options = api === 'responses' ? { store: false } : undefined;
    return { languageModel: provider[api](model.model), namespace: 'openai', options };
  },
  async anthropic(model, connection) {
    const provider = (await import('@ai-sdk/anthropic')).createAnthropic(connection);
    return { languageModel: provider(model.model), namespace: 'anthropic' };
  },
  async google(model, connection) {
    const provider = (await import('@ai-sdk/google')).createGoogleGenerativeAI(connection);
    return { languageModel: provider(model.model), namespace: 'google' };
  },
  async 'openai-compatible'(model, connection) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const provider = createOpenAICompatible({ name: 'compatible', ...connection });
    return { languageModel: provider(model.model), namespace: 'compatible' };
  },
};

export function connectionTo(model: Model, env: Env): Connection {
  return { baseURL: baseUrlOf(model), apiKey: apiKeyOf(model, env), fetch: patientFetch };
}

export function connectModel(model: Model, env: Env): Promise<ProviderModel> {
  return factories[model.provider](model, connectionTo(model, env));
}
