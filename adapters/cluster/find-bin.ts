import { open, stat } from 'node:fs/promises';
import type { Env } from '../../domain/env.js';
import type { Problem } from '../../domain/problems.js';
import { userPath } from '../paths.js';
import { onPath } from '../programs/programs.js';

/** The path of an agent's program, or why it would not start, which must not pass for the agent's failure. */
export async function findBin(bin: string, folder: string, env: Env): Promise<string | Problem> {
  const path = bin.includes('/') ? userPath(bin, folder) : onPath(bin, env);
  if (!path)
    return { message: `${bin} is not on PATH`, fix: `Install it, or give its path, such as ./${bin}` };
  const found = await stat(path).catch(() => undefined);
  if (!found?.isFile()) return { message: `${bin} ${found ? 'is not a file' : 'does not exist'}` };
  if (!(found.mode & 0o111)) return { message: `${bin} lacks its run bit`, fix: `Run: chmod +x ${bin}` };
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(256)).finally(() => file.close());
  const start = buffer.toString();
  if (/^\uFEFF?#![^\n]*\r\n/.test(start))
    return { message: `${bin} has CRLF line endings`, fix: 'Save it with LF' };
  if (start.startsWith('\uFEFF'))
    return { message: `${bin} starts with a byte order mark`, fix: 'Save it with none' };
  const interpreter = /^#! *(?:\/usr\/bin\/env +(?:-S +)?)?([^\s\0]+)/.exec(start)?.[1];
  return interpreter && !onPath(interpreter, env)
    ? { message: `${bin} needs ${interpreter}, which is not installed` }
    : path;
}
