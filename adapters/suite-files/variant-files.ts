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
    for (const [field, path] of await commandFiles(variant, suiteEntry)) {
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

async function commandFiles({ agent }: Variant, suite: Entry): Promise<Named[]> {
  if (typeof agent === 'string' || !('command' in agent)) return [];
  const shown = [...systemFolders, ...agent.mounts.map((mount) => suite.resolve(mount))];
  const files: Named[] = [];
  for (const [at, word] of agent.command.entries()) {
    const path = suite.resolve(word);
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    const isShown = isAbsolute(word) && shown.some((folder) => isInside(path, folder));
    if (!isShown && (isFile || mustBeFile(word, at))) files.push([['agent', 'command', at], word]);
  }
  return files;
}

/** The program, or a script given to an interpreter. Other words may name things in the workspace. */
function mustBeFile(word: string, at: number): boolean {
  return at === 0 ? word.includes('/') : at === 1 && /^\.\.?\/\S+\.\w+$/.test(word);
}
