import { readFileSync } from 'node:fs';
import type { Client, TLSConfig } from '@temporalio/client';
import type { Env } from '../../domain/env.js';
import { messageOf } from '../../domain/problems.js';
import type { Services } from '../services.js';
import { type Lease, leaseEmbeddedServer } from './embedded.js';
import { workerIdentity } from './identity.js';

export interface ConnectionSettings {
  address: string;
  apiKey?: string;
  tls?: TLSConfig | boolean;
}

/** A connection to Temporal: the cluster that the environment names, or else the embedded server. */
export interface Temporal {
  readonly client: Client;
  readonly settings: ConnectionSettings;
  readonly namespace: string;
  readonly embedded: boolean;
  /** Unknown for a cluster, unless TEMPORAL_UI_URL gives it. */
  readonly uiUrl: string | undefined;
  close(): Promise<void>;
}

const loadClient = () => import('@temporalio/client');

/** The embedded server takes over a second to start. Meanwhile the client's code loads, and whatever `preload` loads. */
export async function openTemporal(
  services: Pick<Services, 'home' | 'env'>,
  preload?: () => Promise<unknown>,
): Promise<Temporal> {
  const { env } = services;
  // Code that fails to load fails again where it is used, and is reported there.
  const whileStarting = () => void Promise.allSettled([loadClient(), preload?.()]);
  return connectTemporal(
    env,
    env.TEMPORAL_ADDRESS ? undefined : await leaseEmbeddedServer(services, whileStarting),
  );
}

export async function withTemporal<T>(
  services: Services,
  work: (temporal: Temporal) => Promise<T>,
  preload?: () => Promise<unknown>,
): Promise<T> {
  const temporal = await openTemporal(services, preload);
  return work(temporal).finally(() => temporal.close());
}

async function connectTemporal(env: Env, lease: Lease | undefined): Promise<Temporal> {
  const { Client, Connection } = await loadClient();
  const settings = lease ? { address: lease.address } : clusterSettings(env);
  const namespace = (!lease && env.TEMPORAL_NAMESPACE) || 'default';
  // The embedded server is known to be up, so on a busy machine it is only slow.
  const connectTimeout = lease ? '2m' : '15s';
  const connection = await Connection.connect({ ...settings, connectTimeout }).catch(
    async (cause: unknown) => {
      await lease?.release();
      const advice = lease ? '' : ' Check TEMPORAL_ADDRESS, or unset it to use the embedded server.';
      throw new Error(`Cannot reach Temporal at ${settings.address}: ${messageOf(cause)}.${advice}`, {
        cause,
      });
    },
  );
  return {
    client: new Client({ connection, namespace, identity: workerIdentity }),
    settings,
    namespace,
    embedded: lease !== undefined,
    uiUrl: lease?.uiUrl ?? env.TEMPORAL_UI_URL?.replace(/\/+$/, ''),
    async close() {
      await connection.close();
      await lease?.release();
    },
  };
}

/** The variables are those of Temporal's own CLI. */
function clusterSettings(env: Env): ConnectionSettings {
  const read = (name: string) => {
    const path = env[`TEMPORAL_TLS_${name}_PATH`];
    return path ? readFileSync(path) : undefined;
  };
  const [crt, key, serverRootCACertificate] = ['CLIENT_CERT', 'CLIENT_KEY', 'SERVER_CA_CERT'].map(read);
  const apiKey = env.TEMPORAL_API_KEY || undefined;
  const secure = env.TEMPORAL_TLS
    ? /^(true|1)$/i.test(env.TEMPORAL_TLS)
    : Boolean(apiKey ?? crt ?? serverRootCACertificate);
  return {
    address: env.TEMPORAL_ADDRESS ?? '',
    apiKey,
    tls: secure && {
      clientCertPair: crt && key && { crt, key },
      serverRootCACertificate,
      serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME,
    },
  };
}

export function workflowUrl({ uiUrl, namespace }: Temporal, workflowId: string): string | undefined {
  return (
    uiUrl &&
    `${uiUrl}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(workflowId)}`
  );
}
