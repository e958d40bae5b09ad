import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../../domain/env.js';
import { onPath } from '../../programs/programs.js';
import { runTool } from '../tools.js';
import { systemEnv } from './server-host.js';

const runtime = ['containerd', 'containerd-shim-runc-v2', 'runc'];
const systemTools = ['unshare', 'nsenter', 'pivot_root', 'ip', 'iptables'];
const cniFolders = ['/usr/lib/cni', '/usr/libexec/cni', '/opt/cni/bin'];

/** The system's part of a node, which conda-forge does not supply. */
export interface NodeSupport {
  programs: Record<string, string>;
  cniDir: string;
}

/** What this machine has for a node, or why it can have none. */
export async function findNodeSupport(env: Env): Promise<NodeSupport | string> {
  if (process.platform !== 'linux') return 'a node needs Linux';
  const found = runtime.map((name) => [name, onPath(name, env) ?? ''] as const);
  const cniDir = cniFolders.find((folder) => existsSync(join(folder, 'ptp')));
  const missing = [
    ...found.flatMap(([name, path]) => (path ? [] : [name])),
    ...systemTools.filter((name) => !onPath(name, systemEnv)),
    ...(cniDir ? [] : ['the CNI plugins']),
  ];
  if (!cniDir || missing.length > 0) {
    const packages = 'containerd runc containernetworking-plugins iptables iproute2';
    return `this machine lacks ${missing.join(', ')} (on Debian: apt-get install ${packages})`;
  }
  const probe = [
    'unshare',
    '--user',
    '--map-root-user',
    '--net',
    '--cgroup',
    '--mount',
    '--pid',
    '--fork',
    '--mount-proc',
    'true',
  ];
  return runTool(probe, { env: systemEnv }).then(
    () => ({ programs: Object.fromEntries(found), cniDir }),
    () => 'this machine does not allow user namespaces',
  );
}
