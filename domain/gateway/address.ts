/** Where each provider takes a call. The clouds serve the makers' APIs under paths of their own. */
import type { Env } from '../env.js';
import { type Model, providers } from '../suite/model.js';
import type { Call, Json } from './dialect.js';

export interface Addressed {
  url: string;
  body: Json;
}

const trimmed = (url: string) => url.trim().replace(/\/+$/, '');

export function awsRegionOf({ region }: Model, env: Env): string | undefined {
  return region || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined;
}

export function googleProjectOf({ project }: Model, env: Env): string | undefined {
  return project || env.GOOGLE_VERTEX_PROJECT || env.GOOGLE_CLOUD_PROJECT || undefined;
}

function azureEndpointOf({ baseUrl }: Model, env: Env): string | undefined {
  const resource = env.AZURE_RESOURCE_NAME && `https://${env.AZURE_RESOURCE_NAME}.openai.azure.com`;
  return baseUrl || env.AZURE_OPENAI_ENDPOINT || resource || undefined;
}

/** The setting that a cloud needs and that neither the model nor a variable gives. */
export function missingSetting(model: Model, env: Env): { field: string; variable: string } | undefined {
  const { provider } = model;
  if (provider === 'azure' && !azureEndpointOf(model, env))
    return { field: 'baseUrl', variable: 'AZURE_OPENAI_ENDPOINT' };
  if (provider === 'bedrock' && !awsRegionOf(model, env)) return { field: 'region', variable: 'AWS_REGION' };
  const hasKey = model.apiKeyEnv || env.GOOGLE_VERTEX_API_KEY;
  if (provider === 'vertex' && !hasKey && !googleProjectOf(model, env))
    return { field: 'project', variable: 'GOOGLE_CLOUD_PROJECT' };
  return undefined;
}

/** `betas` is the call's anthropic-beta header, which Bedrock takes in the body. */
export function addressOf(model: Model, env: Env, call: Call, betas = ''): Addressed {
  if (model.provider === 'azure') return atAzure(model, env, call);
  if (model.provider === 'bedrock') return atBedrock(model, env, call, betas);
  if (model.provider === 'vertex') return atVertex(model, env, call);
  return {
    url: trimmed(model.baseUrl ?? providers[model.provider].baseUrl ?? '') + call.path,
    body: call.body,
  };
}

function atAzure(model: Model, env: Env, { path, body }: Call): Addressed {
  const { deployment = model.model, apiVersion } = model;
  const root = `${trimmed(azureEndpointOf(model, env) ?? '').replace(/(\/openai)?(\/v1)?$/, '')}/openai`;
  const scope = path.startsWith('/responses') ? '' : `/deployments/${encodeURIComponent(deployment)}`;
  return {
    url: apiVersion ? `${root}${scope}${path}?api-version=${apiVersion}` : `${root}/v1${path}`,
    body: { ...body, model: deployment },
  };
}

function atBedrock(model: Model, env: Env, { path, body }: Call, betas: string): Addressed {
  const usual = `https://bedrock-runtime.${awsRegionOf(model, env)}.amazonaws.com`;
  const root = trimmed(model.baseUrl || env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME || usual);
  const id = model.deployment ?? model.model;
  const ofModel = `${root}/model/${encodeURIComponent(id)}`;
  if (path.endsWith('/converse')) return { url: `${ofModel}/converse`, body };
  if (path !== '/messages') return { url: `${root}/openai/v1${path}`, body: { ...body, model: id } };
  const { model: _, stream, ...rest } = body;
  return {
    url: `${ofModel}/${stream ? 'invoke-with-response-stream' : 'invoke'}`,
    body: {
      ...rest,
      anthropic_version: 'bedrock-2023-05-31',
      ...(betas && { anthropic_beta: betas.split(/\s*,\s*/) }),
    },
  };
}

function atVertex(model: Model, env: Env, { path, body }: Call): Addressed {
  const region = model.region || env.GOOGLE_VERTEX_LOCATION || env.GOOGLE_CLOUD_LOCATION || 'global';
  const multiRegion = /^(us|eu)$/.test(region) && `aiplatform.${region}.rep`;
  const host = region === 'global' ? 'aiplatform' : multiRegion || `${region}-aiplatform`;
  const root = trimmed(model.baseUrl ?? `https://${host}.googleapis.com`).replace(/\/v1(beta1)?$/, '');
  const project = googleProjectOf(model, env);
  // A key with no project is Vertex's express mode.
  const scope = project ? `/projects/${project}/locations/${region}` : '';
  if (path.startsWith('/models/')) return { url: `${root}/v1beta1${scope}/publishers/google${path}`, body };
  const models = `${root}/v1${scope}/publishers/anthropic/models`;
  if (path.endsWith('/count_tokens')) return { url: `${models}/count-tokens:rawPredict`, body };
  const { model: _, ...rest } = body;
  return {
    url: `${models}/${model.model}:${body.stream ? 'streamRawPredict' : 'rawPredict'}`,
    body: { ...rest, anthropic_version: 'vertex-2023-10-16' },
  };
}
