import { stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { FieldPath } from '../../domain/suite/field-path.js';
import type { Variant } from '../../domain/suite/variant.js';
import { isInside } from '../paths.js';
import type { Entry, LoadContext } from './case-reader.js';

/** Programs here are the worker's own, and the sandbox shows them. */
const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc', '/dev', '/proc', '/sys', '/nix'];

/** Stores every file that a variant names, so that editing one later does not change a run under way. */
export async function freezeVariantFiles(context: LoadContext): Promise<void> {
  const { suite, suiteEntry, services } = context;
  for (const [at, variant] of suite.variants.entries()) {
    for (const [field, path] of textFiles(variant)) {
      const text = await suiteEntry.readText(['variants', at, ...field], path);
      if (text !== undefined)
        variant.files[path] = await services.blobs.put(Buffer.from(text.replaceAll('\r\n', '\n')));
    }
    for (const [field, path] of await agentFiles(variant, suiteEntry)) {
      const bytes = await suiteEntry.readFile(['variants', at, ...field], path);
      if (bytes) variant.files[path] = await services.blobs.put(bytes);
    }
  }
}

type Named = [field: FieldPath, path: string];

function textFiles({ prompts = {}, skills = [] }: Variant): Named[] {
  return [
    ...Object.entries(prompts).flatMap(([key, path]): Named[] => (path ? [[['prompts', key], path]] : [])),
    ...skills.map((path, at): Named => [['skills', at], path]),
  ];
}

async function agentFiles({ agent }: Variant, suite: Entry): Promise<Named[]> {
  if (typeof agent === 'string' || !('command' in agent)) return [];
  return (await commandFiles(agent, suite)).map(([field, path]) => [['agent', ...field], path]);
}

/** The words of a command that name files of the user's. */
export async function commandFiles(
  { command, mounts = [] }: { command: string[]; mounts?: string[] },
  entry: Entry,
): Promise<Named[]> {
  const shown = [...systemFolders, ...mounts.map((mount) => entry.resolve(mount))];
  const files: Named[] = [];
  for (const [at, word] of command.entries()) {
    const path = entry.resolve(word);
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    const isShown = isAbsolute(word) && shown.some((folder) => isInside(path, folder));
    if (!isShown && (isFile || mustBeFile(word, at))) files.push([['command', at], word]);
  }
  return files;
}

/** The program, or a script given to an interpreter. Other words may name things in the workspace. */
function mustBeFile(word: string, at: number): boolean {
  return at === 0 ? word.includes('/') : at === 1 && /^\.\.?\/\S+\.\w+$/.test(word);
}
