import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface Connection {
  cluster: { server: string; 'tls-server-name'?: string; 'certificate-authority-data'?: string };
  user: { token?: string };
  namespace?: string;
}

export function kubeconfigText({ cluster, user, namespace }: Connection): string {
  const name = 'retrial';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  };
  return JSON.stringify(config, null, 2);
}

export async function saveKubeconfig(dir: string, text: string): Promise<string> {
  const file = join(dir, 'kubeconfig');
  await writeFile(file, text, { mode: 0o600 });
  return file;
}
