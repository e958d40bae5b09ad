import { z } from 'zod';
import { model } from '../suite/model.js';
import { defaultEmbeddings, searchModes } from './modes.js';
import { roles } from './roles.js';

const embeddingFields = {
  model: model.shape.model,
  revision: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe(
      "A local model's branch or commit on the hub; any label for an endpoint. A new one starts afresh",
    ),
  queryPrefix: z.string().optional().describe('Put before each query, for models trained with one'),
  documentPrefix: z.string().optional().describe('Put before each chunk, for models trained with one'),
};

const localEmbeddings = z.strictObject({ provider: z.literal('local'), ...embeddingFields });

const { baseUrl, apiKeyEnv, retryFor } = model.shape;

const endpointEmbeddings = z
  .strictObject({
    provider: z.enum(['openai', 'google', 'openai-compatible']),
    ...embeddingFields,
    baseUrl,
    apiKeyEnv,
    retryFor,
  })
  .refine((spec) => spec.baseUrl ?? spec.provider !== 'openai-compatible', {
    path: ['baseUrl'],
    error: 'openai-compatible embeddings need a baseUrl, such as http://127.0.0.1:11434/v1',
  });

const embeddings = z.discriminatedUnion('provider', [localEmbeddings, endpointEmbeddings]);

/** The suite's `search:` key. */
export const searchSettings = z.strictObject({
  mode: z.enum(searchModes).optional().describe('keyword by default, or hybrid once embeddings are named'),
  embeddings: embeddings.optional().describe('A small local model by default'),
  embed: z
    .array(z.enum(roles))
    .min(1)
    .optional()
    .describe('The kinds of file to embed: source by default. Keywords always cover every kind'),
  results: z
    .int()
    .min(1)
    .max(50)
    .optional()
    .describe('Chunks that one search_code call returns. 8 by default'),
});

export type SearchSettings = z.infer<typeof searchSettings>;
export type Embeddings = z.infer<typeof embeddings>;
export type LocalEmbeddings = z.infer<typeof localEmbeddings>;
export type EndpointEmbeddings = z.infer<typeof endpointEmbeddings>;

export function withDefaults(settings: SearchSettings = {}): Required<SearchSettings> {
  return {
    mode: settings.mode ?? (settings.embeddings ? 'hybrid' : 'keyword'),
    embeddings: settings.embeddings ?? defaultEmbeddings,
    embed: settings.embed ?? ['source'],
    results: settings.results ?? 8,
  };
}
