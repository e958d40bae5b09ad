import { isUtf8 } from 'node:buffer';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { Redactor } from '../../../domain/trace/redactor.js';
import type { OpsContext } from './context.js';

const most = { files: 200, bytes: 32 * 2 ** 20 };

/** Undefined where the file is gone, too large or unreadable, which is the agent's doing. */
async function bytesOf(file: string): Promise<Buffer | undefined> {
  const found = await stat(file).catch(() => undefined);
  return found?.isFile() && found.size <= most.bytes ? readFile(file).catch(() => undefined) : undefined;
}

export async function readOutput(file: string): Promise<string> {
  return (await bytesOf(file))?.toString() ?? '';
}

/**
 * Writes the log for the verifier. If the agent has broken its output folder, the error is ignored: that must
 * not earn it another try.
 */
export async function writeLog({ paths }: OpsContext, log: string): Promise<void> {
  await writeFile(join(paths.output, 'log.txt'), log).catch((error) => {
    if (!['ENOENT', 'ENOTDIR', 'EISDIR', 'EACCES', 'ELOOP'].includes(error.code)) throw error;
  });
}

/** Stores what was left in the output folder, such as kubectl-ai's trace.yaml. The trace already has the log. */
export async function storeArtifacts(ops: OpsContext): Promise<Record<string, string>> {
  const { paths, services, suite, journal, variables } = ops;
  const redactor = new Redactor({ ...services.env, ...variables }, suite);
  const names = await glob('**', { cwd: paths.output, followSymbolicLinks: false, ignore: ['log.txt'] });
  const stored: Record<string, string> = {};
  for (const name of names.sort().slice(0, most.files)) {
    const bytes = await bytesOf(join(paths.output, name));
    if (!bytes) continue;
    stored[name] = await services.blobs.put(isUtf8(bytes) ? redactor.text(bytes.toString()) : bytes);
  }
  const left = names.filter((name) => !(name in stored));
  if (left.length > 0) {
    const limit = `${most.files} files of ${most.bytes / 2 ** 20} MiB`;
    await journal.append({
      type: 'note',
      text: `Output that is unreadable, or past the limit of ${limit}, was not kept: ${left.slice(0, 5)}`,
    });
  }
  return stored;
}
