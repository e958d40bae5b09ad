import type { Env } from '../../domain/env.js';
import { awsRegionOf, googleProjectOf } from '../../domain/gateway/address.js';
import { messageOf } from '../../domain/problems.js';
import { credentialsOf, keyVariableOf, type Model } from '../../domain/suite/model.js';
import { awsRequestHandler } from '../proxy.js';
import { ProviderError } from './provider-error.js';

export type Headers = Record<string, string>;

/** The headers that prove who sends this POST. */
export type Authenticate = (url: string, body: string) => Promise<Headers>;

/** Kept for the life of the process, so that a cloud's token is fetched once and not for every attempt. */
const cloudLogins = new WeakMap<Env, Map<string, Promise<Authenticate>>>();

export function authenticatorFor(model: Model, env: Env): Authenticate {
  const { provider } = model;
  const variable = keyVariableOf(model, env);
  if (variable) {
    const headers = keyHeader(model, variable, env[variable]?.trim() ?? '');
    return async () => headers;
  }
  if (provider !== 'bedrock' && provider !== 'vertex') return async () => ({});
  const logins = cloudLogins.get(env) ?? new Map<string, Promise<Authenticate>>();
  const name = [provider, model.region, model.project].join();
  cloudLogins.set(env, logins);
  return async (url, body) => {
    const login = logins.get(name) ?? (provider === 'bedrock' ? awsSigner : googleToken)(model, env);
    logins.set(name, login);
    try {
      return await (await login)(url, body);
    } catch (error) {
      logins.delete(name);
      const said = `${credentialsOf(model)} could not be used: ${messageOf(error)}`;
      throw new ProviderError(said, { meaning: isPassing(error) ? 'outage' : 'account' });
    }
  };
}

function keyHeader({ provider }: Model, variable: string, key: string): Headers {
  if (provider === 'anthropic') return { 'x-api-key': key };
  if (provider === 'google' || provider === 'vertex') return { 'x-goog-api-key': key };
  if (provider === 'azure' && variable !== 'AZURE_OPENAI_AD_TOKEN') return { 'api-key': key };
  return { authorization: `Bearer ${key}` };
}

/** Whether the token service was out of reach or down, which says nothing of the credentials. */
function isPassing(error: unknown): boolean {
  const { code, status, $metadata } = error as {
    code?: unknown;
    status?: number;
    $metadata?: { httpStatusCode?: number };
  };
  const answered = status ?? $metadata?.httpStatusCode ?? 0;
  return answered === 429 || answered >= 500 || /^(ECONN|ETIMEDOUT|EAI_AGAIN|UND_ERR)/.test(String(code));
}

async function awsSigner(model: Model, env: Env): Promise<Authenticate> {
  const [{ AwsV4Signer }, { defaultProvider }] = await Promise.all([
    import('aws4fetch'),
    import('@aws-sdk/credential-provider-node'),
  ]);
  const region = awsRegionOf(model, env);
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_PROFILE: profile,
  } = env;
  const credentials =
    accessKeyId && secretAccessKey && !profile
      ? async () => ({ accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN })
      : defaultProvider({
          profile,
          filepath: env.AWS_SHARED_CREDENTIALS_FILE,
          configFilepath: env.AWS_CONFIG_FILE,
          clientConfig: { region, requestHandler: awsRequestHandler(env) },
        });
  return async (url, body) => {
    const request = { method: 'POST', url, body, region, service: 'bedrock' };
    const { headers } = await new AwsV4Signer({ ...(await credentials()), ...request }).sign();
    return Object.fromEntries(headers);
  };
}

/** Application Default Credentials. Google's library reads the proxy variables itself. */
async function googleToken(model: Model, env: Env): Promise<Authenticate> {
  const { GoogleAuth } = await import('google-auth-library');
  const client = await new GoogleAuth({
    scopes: 'https://www.googleapis.com/auth/cloud-platform',
    projectId: googleProjectOf(model, env),
    keyFilename: env.GOOGLE_APPLICATION_CREDENTIALS,
  }).getClient();
  return async () => Object.fromEntries(await client.getRequestHeaders());
}
