import { mkdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Fault } from '../../../domain/orchestration/faults.js';
import { runTool } from '../tools.js';
import type { IdMap } from './id-map.js';
import { network, systemEnv } from './server-host.js';
import type { Servers } from './servers.js';

const kinds = ['--user', '--mount', '--net', '--ipc', '--uts', '--cgroup'];
const namespaceNames = ['user', 'mnt', 'net', 'ipc', 'uts', 'cgroup', 'pid_for_children'];

/**
 * Kernel settings to shield from the kubelet. It sets the first three if it can, after which a kernel panic
 * would reboot the host.
 */
const hostSettings = [
  '/proc/sys/kernel/panic',
  '/proc/sys/kernel/panic_on_oops',
  '/proc/sys/vm/overcommit_memory',
  '/proc/sysrq-trigger',
  '/sys/fs/cgroup',
  '/sys/fs/cgroup/*/',
];

/** Process 1 of the node. It reaps orphans, and when it ends the kernel ends all else. */
const init = 'echo ready; while :; do sleep 86400 & wait; done';

/** What goes before a command's argv, to run it in the namespaces. */
export interface Namespaces {
  /** As the node's root, seeing the node's files. */
  readonly inside: string[];
  /** As the worker, with only the node's network. */
  readonly onNetwork: string[];
}

/** `shown` maps paths inside the node to the worker's files. */
export async function openNamespaces(
  servers: Servers,
  ids: IdMap,
  dir: string,
  shown: Record<string, string>,
): Promise<Namespaces> {
  const unshare = ['unshare', ...kinds, '--pid', '--fork', '--kill-child', 'sh', '-c', init];
  const { pid } = servers.start('init', unshare, { uid: ids.owner, gid: ids.owner });
  await servers.until('new namespaces', async () => (await servers.log('init')).includes('ready'));
  await refuseShared(pid);
  await ids.apply(pid);

  const enter = ['nsenter', `--target=${pid}`];
  const processes = `--pid=/proc/${pid}/ns/pid_for_children`;
  // Root needs no user namespace to enter the others, and would lose sight of its own files in it.
  const asWorker = ids.owner === undefined ? ['--user', '--preserve-credentials'] : [];
  const root = join(dir, 'root');
  await mkdir(root);
  const script = fileURLToPath(new URL('build-root.sh', import.meta.url));
  const pairs = Object.entries(shown).flatMap(([target, source]) => [source, target]);
  const build = ['sh', script, root, `${ids.owner ?? 0}`, network.node, ...pairs];
  await runTool([...enter, ...asWorker, '--mount', '--net', processes, ...build], { env: systemEnv });
  const inside = [
    ...enter,
    ...kinds,
    processes,
    ...(ids.owner === undefined ? ['--preserve-credentials'] : []),
  ];
  await refusePowerful(inside);
  return { inside, onNetwork: [...enter, ...asWorker, '--net'] };
}

/**
 * Throws unless the process has namespaces of its own. The commands that follow change mounts and the network,
 * and must never do so on the host.
 */
async function refuseShared(pid: number): Promise<void> {
  for (const name of namespaceNames) {
    const [its, ours] = await Promise.all([pid, 'self'].map((who) => readlink(`/proc/${who}/ns/${name}`)));
    if (its === ours)
      throw new Fault('permanent', `No node was started: it would share this machine's ${name} namespace`);
  }
}

async function refusePowerful(inside: string[]): Promise<void> {
  const script = `for path in ${hostSettings.join(' ')}; do if [ -w "$path" ]; then echo "$path"; fi; done`;
  const [writable] = (await runTool([...inside, 'sh', '-c', script], { env: systemEnv })).split('\n');
  if (writable)
    throw new Fault('permanent', `No node was started: it could change this machine's ${writable}`);
}

/** Whether the node's file system can hold overlays, which need its extended attributes (Linux 6.6). */
export function supportsOverlays({ inside }: Namespaces): Promise<boolean> {
  const script = `cd /tmp; mkdir -p o/lower/d o/upper o/work o/all; cd o
    mount -t overlay -o userxattr,lowerdir=lower,upperdir=upper,workdir=work overlay all
    rmdir all/d; mkdir all/d; umount all`;
  return runTool([...inside, 'sh', '-ec', script], { env: systemEnv }).then(
    () => true,
    () => false,
  );
}
