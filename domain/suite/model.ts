import { z } from 'zod';
import { limits } from '../limits.js';
import { duration, hasNoCredentials, variableName } from './fields.js';

export const providers = {
  openai: { apiKeyEnv: 'OPENAI_API_KEY', baseUrl: 'https://api.openai.com/v1' },
  anthropic: { apiKeyEnv: 'ANTHROPIC_API_KEY', baseUrl: 'https://api.anthropic.com/v1' },
  google: { apiKeyEnv: 'GEMINI_API_KEY', baseUrl: 'https://generativelanguage.googleapis.com/v1beta' },
  'openai-compatible': { apiKeyEnv: undefined, baseUrl: undefined },
} as const;

export type Provider = keyof typeof providers;

const perMillion = z.number().nonnegative();

export const model = z
  .strictObject({
    provider: z.enum(Object.keys(providers) as [Provider, ...Provider[]]),
    model: z.string().trim().min(1),
    baseUrl: z
      .url({ protocol: /^https?$/ })
      .refine(hasNoCredentials, 'keep credentials out of the URL: use apiKeyEnv')
      .optional(),
    apiKeyEnv: variableName.optional(),
    api: z
      .enum(['chat', 'responses'])
      .optional()
      .describe("Which of OpenAI's APIs to use: responses by default, chat with a baseUrl"),
    concurrency: z.int().min(1).max(limits.concurrency).optional(),
    temperature: z.number().min(0).max(2).optional(),
    maxOutputTokens: z.int().positive().optional(),
    retryFor: duration.optional().describe('How long one call waits out rate limits. 90s by default'),
    price: z
      .strictObject({
        input: perMillion,
        output: perMillion,
        cacheRead: perMillion.optional(),
        cacheWrite: perMillion.optional(),
      })
      .optional()
      .describe('US dollars per million tokens, in place of the published price'),
    providerOptions: z
      .record(z.string(), z.json())
      .optional()
      .describe('Settings particular to the provider, such as reasoningEffort or thinking'),
  })
  .refine((spec) => spec.baseUrl ?? providers[spec.provider].baseUrl, {
    path: ['baseUrl'],
    error: 'an openai-compatible model needs a baseUrl, such as http://127.0.0.1:8080/v1',
  });

export type Model = z.infer<typeof model>;

export function keyVariableOf(spec: Model): string | undefined {
  return spec.apiKeyEnv ?? providers[spec.provider].apiKeyEnv;
}

export function baseUrlOf(spec: Model): string {
  return (spec.baseUrl ?? providers[spec.provider].baseUrl ?? '').replace(/\/+$/, '');
}
