import { randomInt } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import type { Env } from '../../../domain/env.js';
import { loginName } from '../../login-name.js';
import { onPath } from '../../programs/programs.js';
import { runTool } from '../tools.js';

const rangeSize = 65_536;
/** The first of a range of user ids above those that useradd and systemd hand out. */
const unusedIds = 0x7000_0000;

/** How the user ids inside a node map to user ids on the worker. */
export interface IdMap {
  /** The id that the node's root has, where that is not the worker's own. */
  readonly owner?: number;
  /** With a single id, containers cannot change user. */
  readonly single: boolean;
  apply(pid: number): Promise<void>;
}

export async function chooseIdMap(env: Env): Promise<IdMap> {
  if (process.getuid?.() === 0) return borrowedRange();
  return (await delegatedRange(env)) ?? ownId();
}

/**
 * The host's root is never mapped into a node: even in a user namespace, the kubelet could then change the
 * host's kernel settings.
 */
function borrowedRange(): IdMap {
  const owner = unusedIds + randomInt(4000) * rangeSize;
  const range = `0 ${owner} ${rangeSize}`;
  return { owner, single: false, apply: (pid) => writeProc(pid, { uid_map: range, gid_map: range }) };
}

async function delegatedRange(env: Env): Promise<IdMap | undefined> {
  const [newuidmap, newgidmap] = [onPath('newuidmap', env), onPath('newgidmap', env)];
  if (!newuidmap || !newgidmap) return undefined;
  const [uids, gids] = await Promise.all([delegated('/etc/subuid'), delegated('/etc/subgid')]);
  if (!uids || !gids) return undefined;
  return {
    single: false,
    async apply(pid) {
      await runTool([newuidmap, `${pid}`, '0', `${process.getuid?.()}`, '1', '1', ...uids], { env });
      await runTool([newgidmap, `${pid}`, '0', `${process.getgid?.()}`, '1', '1', ...gids], { env });
    },
  };
}

/** The first id and the count of the range that a file grants this user. */
async function delegated(file: string): Promise<string[] | undefined> {
  const [username, uid] = [loginName(), process.getuid?.()];
  const rows = (await readFile(file, 'utf8').catch(() => '')).split('\n').map((line) => line.split(':'));
  return rows.find(([who]) => who === username || who === `${uid}`)?.slice(1, 3);
}

function ownId(): IdMap {
  const maps = {
    setgroups: 'deny',
    uid_map: `0 ${process.getuid?.()} 1`,
    gid_map: `0 ${process.getgid?.()} 1`,
  };
  return { single: true, apply: (pid) => writeProc(pid, maps) };
}

async function writeProc(pid: number, files: Record<string, string>): Promise<void> {
  for (const [name, content] of Object.entries(files)) await writeFile(`/proc/${pid}/${name}`, content);
}
