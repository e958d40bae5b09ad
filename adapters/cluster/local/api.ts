import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import type { Connection } from '../kubeconfig.js';

/** A name in the API server's own certificate, whatever address it is reached at. */
const servername = 'kubernetes';

/** Just enough of a client to bring a cluster up: starting kubectl for each poll would slow the servers. */
export class Api {
  constructor(
    private readonly port: number,
    private readonly token: string,
    private readonly ca: string,
  ) {}

  connection({ host, port }: { host: string; port: number }): Connection {
    const cluster = {
      server: `https://${host}:${port}`,
      'tls-server-name': servername,
      'certificate-authority-data': btoa(this.ca),
    };
    return { cluster, user: { token: this.token } };
  }

  /** The body of a successful reply, and undefined for anything else. With `body`, a POST. */
  call(path: string, body?: object): Promise<string | undefined> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    const target = { host: '127.0.0.1', port: this.port, servername, ca: this.ca, agent: false };
    const options = { ...target, path, headers, method: body ? 'POST' : 'GET' };
    return new Promise<string | undefined>((resolve, reject) => {
      request({ ...options, signal: AbortSignal.timeout(30_000) }, (reply) => {
        text(reply).then((said) => resolve((reply.statusCode ?? 500) < 300 ? said : undefined), reject);
      })
        .on('error', reject)
        .end(body && JSON.stringify(body));
    }).catch(() => undefined);
  }
}
