/** Where a local cluster's servers run: on the worker's loopback, or in a node's namespaces. */
export interface ServerHost {
  /** For the servers' files. It has the same path for them as for the worker. */
  readonly stateDir: string;
  /** Where the API server listens, as the other servers see it. */
  readonly api: { host: string; port: number };
  /** The loopback port at which the worker reaches the API server. */
  readonly workerPort: number;
  /** Writes a file for the servers, and returns its path. */
  write(name: string, content: string): Promise<string>;
  start(program: string, args: string[], env?: Record<string, string>): void;
}

export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}

export const network = { node: '10.200.0.2', pods: '10.244.0.0/24', services: '10.96.0.0/16' } as const;

/** For the system's own tools, which a user's PATH may lack or shadow. */
export const systemEnv = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } as const;
