import { z } from 'zod';
import type { Env } from '../env.js';
import { limits } from '../limits.js';
import { duration, hasNoCredentials, variableName } from './fields.js';

export const providers = {
  openai: { apiKeyEnv: 'OPENAI_API_KEY', baseUrl: 'https://api.openai.com/v1' },
  anthropic: { apiKeyEnv: 'ANTHROPIC_API_KEY', baseUrl: 'https://api.anthropic.com/v1' },
  google: { apiKeyEnv: 'GEMINI_API_KEY', baseUrl: 'https://generativelanguage.googleapis.com/v1beta' },
  'openai-compatible': { apiKeyEnv: undefined, baseUrl: undefined },
  azure: { apiKeyEnv: 'AZURE_API_KEY', baseUrl: undefined },
  bedrock: { apiKeyEnv: undefined, baseUrl: undefined },
  vertex: { apiKeyEnv: undefined, baseUrl: undefined },
} as const;

export type Provider = keyof typeof providers;

/** The providers whose APIs the clouds serve too. */
export type Api = Exclude<Provider, 'azure' | 'bedrock' | 'vertex'>;

/** Keys that are used where they are set. Without one, Bedrock and Vertex take their cloud's usual credentials. */
export const optionalKeys: Partial<Record<Provider, string[]>> = {
  azure: ['AZURE_API_KEY', 'AZURE_OPENAI_API_KEY', 'AZURE_OPENAI_AD_TOKEN'],
  bedrock: ['AWS_BEARER_TOKEN_BEDROCK'],
  vertex: ['GOOGLE_VERTEX_API_KEY'],
};

/** Settings that only some providers have. */
const cloudSettings = {
  region: ['bedrock', 'vertex'],
  project: ['vertex'],
  deployment: ['azure', 'bedrock'],
  apiVersion: ['azure'],
};

const variableInHeader = /\$\{([A-Za-z_]\w*)\}/g;
const secretHeader = /authorization|cookie|(key|token|secret|password)$/i;

/** It becomes part of an address. */
const cloudName = z.string().regex(/^[\w.:-]+$/, 'expected letters, digits and dashes');

const headers = z
  .record(
    z.string().regex(/^[\w.-]+$/, "expected a header's name"),
    z.string().regex(/^[ -~]*$/, 'expected one line of ASCII'),
  )
  .superRefine((written, context) => {
    for (const [name, value] of Object.entries(written)) {
      const isWrittenSecret = secretHeader.test(name) && !value.match(variableInHeader);
      if (!isWrittenSecret && !/\$[{A-Z]/.test(value.replace(variableInHeader, ''))) continue;
      const message = `a suite is stored, so name the variable that holds this value, as in "\${PROXY_TOKEN}"`;
      context.addIssue({ code: 'custom', path: [name], message });
    }
  });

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
    headers: headers.optional().describe(`Sent with each call. \${NAME} in a value stands for that variable`),
    region: cloudName.optional().describe("Bedrock's region, or Vertex's location"),
    project: cloudName.optional().describe("Vertex's project"),
    deployment: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe("Azure's deployment or Bedrock's inference profile, where its name is not the model's"),
    apiVersion: cloudName.optional().describe("A dated version of Azure's API, in place of v1"),
    api: z
      .enum(['chat', 'responses'])
      .optional()
      .describe("Which of OpenAI's APIs to use: responses by default, chat with a baseUrl"),
    concurrency: z.int().min(1).max(limits.concurrency).optional(),
    temperature: z.number().min(0).max(2).optional(),
    maxOutputTokens: z.int().positive().optional(),
    retryFor: duration.optional().describe('How long one call waits out rate limits. 90s by default'),
    timeout: duration.optional().describe('How long a call may bring nothing before it counts as an outage'),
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
  .refine((spec) => spec.baseUrl ?? spec.provider !== 'openai-compatible', {
    path: ['baseUrl'],
    error: 'an openai-compatible model needs a baseUrl, such as http://127.0.0.1:8080/v1',
  })
  .superRefine((spec, context) => {
    for (const [key, owners] of Object.entries(cloudSettings)) {
      if (spec[key as keyof typeof cloudSettings] === undefined || owners.includes(spec.provider)) continue;
      context.addIssue({ code: 'custom', path: [key], message: `this is for ${owners.join(' and ')} only` });
    }
  });

export type Model = z.infer<typeof model>;

/** The API in which an outside agent reaches the model. */
export function apiOf({ provider, model }: Pick<Model, 'provider' | 'model'>): Api {
  if (provider === 'azure') return 'openai';
  if (provider !== 'bedrock' && provider !== 'vertex') return provider;
  if (model.includes('claude')) return 'anthropic';
  return provider === 'vertex' ? 'google' : 'openai';
}

export function keyVariableOf(spec: Model, env: Env = {}): string | undefined {
  const found = optionalKeys[spec.provider]?.find((name) => env[name]?.trim());
  return spec.apiKeyEnv ?? found ?? providers[spec.provider].apiKeyEnv;
}

export function headerVariablesOf({ headers = {} }: Model): string[] {
  return Object.values(headers).flatMap((value) =>
    [...value.matchAll(variableInHeader)].map(([, name = '']) => name),
  );
}

/** The variables that must be set for a call to the model. Their values are secrets. */
export function variablesOf(spec: Model, env: Env): string[] {
  return [keyVariableOf(spec, env) ?? [], headerVariablesOf(spec)].flat();
}

export function headersOf({ headers = {} }: Model, env: Env): Record<string, string> {
  const filled = (value: string) => value.replace(variableInHeader, (_, name) => env[name]?.trim() ?? '');
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), filled(value)]),
  );
}

/** What a user should check when the provider refuses the caller. */
export function credentialsOf(spec: Model): string | undefined {
  if (!spec.apiKeyEnv && spec.provider === 'bedrock') return 'the AWS login or AWS_BEARER_TOKEN_BEDROCK';
  if (!spec.apiKeyEnv && spec.provider === 'vertex')
    return 'the Google login (GOOGLE_APPLICATION_CREDENTIALS)';
  const keys = spec.apiKeyEnv ?? optionalKeys[spec.provider] ?? keyVariableOf(spec) ?? [];
  const names = [keys, headerVariablesOf(spec)].flat();
  return names.length > 0 ? `the key in ${names.join(' or ')}` : undefined;
}
