import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { Redactor } from '../../../domain/trace/redactor.js';
import type { Site } from './site.js';

const most = { files: 200, bytes: 32 * 2 ** 20 };

/** Empty where the file is gone or too large, which is the agent's doing. */
export async function readOutput(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  return found?.isFile() && found.size <= most.bytes ? readFile(file, 'utf8') : '';
}

/** Stores what was left in the output folder, such as kubectl-ai's trace.yaml. The trace already has the log. */
export async function storeArtifacts(site: Site): Promise<Record<string, string>> {
  const { paths, services, suite, journal, variables } = site;
  const redactor = new Redactor({ ...services.env, ...variables }, suite);
  const names = await glob('**', { cwd: paths.output, followSymbolicLinks: false, ignore: ['log.txt'] });
  const stored: Record<string, string> = {};
  for (const name of names.sort().slice(0, most.files)) {
    const file = join(paths.output, name);
    if ((await stat(file)).size > most.bytes) continue;
    const bytes = await readFile(file);
    stored[name] = await services.blobs.put(isUtf8(bytes) ? redactor.text(bytes.toString()) : bytes);
  }
  const left = names.filter((name) => !(name in stored));
  if (left.length > 0) {
    const limit = `${most.files} files of ${most.bytes / 2 ** 20} MiB`;
    await journal.append({
      type: 'note',
      text: `Output past the limit of ${limit} was not kept: ${left.slice(0, 5)}`,
    });
  }
  return stored;
}
