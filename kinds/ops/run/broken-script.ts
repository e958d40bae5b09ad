import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { glob } from 'tinyglobby';
import type { Exit } from '../../../adapters/sandbox/sandbox.js';

/** How bash, dash and ash begin a complaint: the script, and mostly its line. */
const complaint = /^(.+?): (?:(?:line )?(\d+): )?(.*)$/;
const lacksProgram = /: (command )?not found$|bad interpreter|required file not found/;
const lacksFile = /No such file|cannot open|can't open/;
const sourcing = /(^|[;&|{(]|\b(then|do|else))\s*(source|\.)\s/;

/**
 * The line in which one of the scripts below `folder` says that this machine lacks a program, or a file
 * to source. What a pod lacks names no such script, and any other missing file may be the agent's to make.
 */
export async function breakageIn({ code, stderr }: Exit, folder: string): Promise<string | undefined> {
  const files = await glob('**', { cwd: folder, absolute: true, dot: true });
  for (const line of stderr.split('\n')) {
    if (code === 127 && /^\/usr\/bin\/env: .*No such file/.test(line)) return line;
    if (/is not recognized as (a|the) name of a cmdlet/.test(line)) return line;
    const [, script = '', number, what = ''] = complaint.exec(line) ?? [];
    for (const file of files.filter((each) => basename(each) === basename(script))) {
      if (lacksProgram.test(what)) return line;
      if (!lacksFile.test(what)) continue;
      const statement = (await readFile(file, 'utf8')).split('\n')[Number(number) - 1];
      if (sourcing.test(statement ?? '')) return line;
    }
  }
  return undefined;
}
