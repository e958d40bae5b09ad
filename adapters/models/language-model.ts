/** The AI SDK writes each provider's requests. `Connection` addresses, signs and sends them. */
import { AsyncLocalStorage } from 'node:async_hooks';
import type {
  JSONObject,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
} from '@ai-sdk/provider';
import { anthropic } from '../../domain/gateway/anthropic.js';
import { chat } from '../../domain/gateway/chat.js';
import { converse } from '../../domain/gateway/converse.js';
import type { ReplyFormat } from '../../domain/gateway/dialect.js';
import { gemini } from '../../domain/gateway/gemini.js';
import { responses } from '../../domain/gateway/responses.js';
import { apiOf, type Model, type Provider } from '../../domain/suite/model.js';
import type { Outgoing } from './connection.js';

const baseURL = 'http://provider.invalid';

/** With an address and a key of their own, the SDK's packages look for neither in the process's variables. */
export interface SdkSettings {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

/** Settings under which each of the SDK's requests goes to `send`, which resolves with the reply's JSON. */
export function sdkSettings(send: (request: Outgoing) => Promise<string>): SdkSettings {
  return {
    baseURL,
    apiKey: 'stand-in',
    async fetch(url, init) {
      const headers = Object.fromEntries(new Headers(init?.headers));
      const request = {
        path: String(url).slice(baseURL.length),
        headers,
        body: JSON.parse(String(init?.body)),
      };
      return new Response(await send(request), { headers: { 'content-type': 'application/json' } });
    },
  };
}

export interface SdkModel {
  languageModel: LanguageModelV3;
  format: ReplyFormat;
  /** The key under which the provider's package looks for its options. */
  namespace: string;
  options?: JSONObject;
}

function openAiModel(
  { model }: Model,
  provider: Record<'chat' | 'responses', (model: string) => LanguageModelV3>,
  api: 'chat' | 'responses',
): SdkModel {
  // With nothing stored at OpenAI, the journal alone is enough to resume.
  const particular =
    api === 'responses' ? { format: responses, options: { store: false } } : { format: chat };
  return { languageModel: provider[api](model), namespace: 'openai', ...particular };
}

const factories: Record<Provider, (model: Model, settings: SdkSettings) => Promise<SdkModel>> = {
  async openai(model, settings) {
    const provider = (await import('@ai-sdk/openai')).createOpenAI(settings);
    // Some of OpenAI's models exist only in the Responses API, while proxies mostly speak only chat.
    return openAiModel(model, provider, model.api ?? (model.baseUrl ? 'chat' : 'responses'));
  },
  async azure(model, settings) {
    const provider = (await import('@ai-sdk/azure')).createAzure(settings);
    return openAiModel(model, provider, model.api ?? (model.apiVersion ? 'chat' : 'responses'));
  },
  async anthropic({ model }, settings) {
    const provider = (await import('@ai-sdk/anthropic')).createAnthropic(settings);
    return { languageModel: provider(model), format: anthropic, namespace: 'anthropic' };
  },
  async google({ model }, settings) {
    const provider = (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings);
    return { languageModel: provider(model), format: gemini, namespace: 'google' };
  },
  async bedrock({ model }, settings) {
    const provider = (await import('@ai-sdk/amazon-bedrock')).createAmazonBedrock(settings);
    return { languageModel: provider(model), format: converse, namespace: 'bedrock' };
  },
  async vertex(model, settings) {
    if (apiOf(model) === 'google') {
      const provider = (await import('@ai-sdk/google-vertex')).createVertex(settings);
      return { languageModel: provider(model.model), format: gemini, namespace: 'vertex' };
    }
    const { createVertexAnthropic } = await import('@ai-sdk/google-vertex/anthropic');
    const provider = createVertexAnthropic({ ...settings, generateAuthToken: async () => settings.apiKey });
    return { languageModel: provider(model.model), format: anthropic, namespace: 'anthropic' };
  },
  async 'openai-compatible'({ model }, settings) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const provider = createOpenAICompatible({ name: 'compatible', ...settings });
    return { languageModel: provider(model), format: chat, namespace: 'compatible' };
  },
};

/** Where the requests of the call under way go. */
const currentSend = new AsyncLocalStorage<(request: Outgoing) => Promise<string>>();

/** Some of the SDK's models build their schemas when they are made, which takes longer than a call. So they are kept. */
const made = new WeakMap<Model, Promise<SdkModel>>();

/** Also loads the provider's package, the first time. */
export function sdkModel(model: Model): Promise<SdkModel> {
  const send = (request: Outgoing) =>
    currentSend.getStore()?.(request) ?? Promise.reject(new Error('The SDK made a request outside a call'));
  const sdk = made.get(model) ?? factories[model.provider](model, sdkSettings(send));
  made.set(model, sdk);
  return sdk;
}

/** Has the SDK write the request for `options`, hands that to `send`, and has the SDK read the reply. */
export async function generate(
  { languageModel }: SdkModel,
  options: LanguageModelV3CallOptions,
  send: (request: Outgoing) => Promise<string>,
): Promise<LanguageModelV3GenerateResult> {
  return currentSend.run(send, () => languageModel.doGenerate(options));
}
