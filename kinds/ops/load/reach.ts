import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { isInside } from '../../../adapters/paths.js';
import { filesAt } from './freezer.js';

export interface Reach {
  /** The scripts' text, with that of every script that they name, such as a library that they source. */
  code: string;
  /** What that code names outside the task's folder, such as ../lib in ../lib/common.sh. */
  neighbours: string[];
}

const scriptName = /\.((ba)?sh|psm?1|py|inc)$|^[^.]+$/;
const largestScriptBytes = 2 ** 20;

/** Follows scripts, given relative to the task's folder, to all that they use. */
export async function reachOf(scripts: string[], home: string): Promise<Reach> {
  const neighbours = new Set(neighboursIn(scripts.join('\n'), home, home));
  const files = new Set(scripts.map((script) => resolve(home, script)));
  const texts: string[] = [];
  for (const file of files) {
    if ((await stat(file)).size > largestScriptBytes) continue;
    const text = await readFile(file, 'utf8');
    if (text.includes('\0')) continue;
    texts.push(text);
    for (const from of [home, dirname(file)])
      for (const path of neighboursIn(text, from, home)) neighbours.add(path);
    const words = new Set(text.replace(/^\s*#.*/gm, '').match(/[\w.-]+/g));
    for (const other of (await Promise.all([home, ...neighbours].map(filesAt))).flat()) {
      if (scriptName.test(basename(other)) && words.has(basename(other))) files.add(other);
    }
  }
  return { code: texts.join('\n'), neighbours: [...neighbours] };
}

function neighboursIn(code: string, from: string, home: string): string[] {
  return [...code.matchAll(/(?:\.\.[/\\])+\w[\w.-]*/g)]
    .map(([path]) => resolve(from, path.replaceAll('\\', '/')))
    .filter((path) => existsSync(path) && !isInside(home, path) && !isInside(path, home));
}
