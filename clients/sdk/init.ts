import { lstat, mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { distFile, packageFile } from '../../adapters/programs/dist.js';
import { ConflictError, InputError } from '../../domain/problems.js';
import { didYouMean } from '../../domain/suite/suggest.js';

/** The bundled suites that one can start from, and their folders in cases/. */
const starters = { bugs: 'starter', questions: 'questions', terminal: 'terminal' };

export interface InitOptions {
  /** `bugs` by default. */
  suite?: keyof typeof starters;
}

/** Writes a suite that runs with no key, and returns its files. If one of them exists, it writes none. */
export async function init(folder = '.', { suite = 'bugs' }: InitOptions = {}): Promise<string[]> {
  if (!Object.hasOwn(starters, suite)) {
    const fix = didYouMean(suite, Object.keys(starters));
    throw new InputError([{ field: '--suite', message: `there is no starter named "${suite}"`, fix }]);
  }
  const starter = packageFile(`cases/${starters[suite]}`);
  const names = (await glob('**', { cwd: starter })).sort();
  const taken = await Promise.all(names.map((name) => obstacleTo(join(folder, name))));
  const obstacles = [...new Set(taken.flatMap((path) => path ?? []))];
  if (obstacles.length > 0) {
    const fix = 'Nothing was written. Name a new folder: retrial init FOLDER';
    throw new ConflictError([{ message: `Already there: ${obstacles.join(', ')}`, fix }]);
  }
  for (const name of names) {
    const file = join(folder, name);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, schemaLine(file) + (await readFile(join(starter, name), 'utf8')), { flag: 'wx' });
  }
  return names.map((name) => join(folder, name));
}

/** The file itself, or a file that stands where one of its folders must be. */
async function obstacleTo(path: string): Promise<string | undefined> {
  try {
    await lstat(path);
    return path;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOTDIR' ? obstacleTo(dirname(path)) : undefined;
  }
}

/** Editors take a YAML file's schema from its first line. */
function schemaLine(file: string): string {
  if (!file.endsWith('.yaml')) return '';
  const schema = distFile(`schemas/${basename(file, '.yaml')}.json`);
  return `# yaml-language-server: $schema=${relative(dirname(file), schema)}\n`;
}
