import { isUtf8 } from 'node:buffer';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fitPatch } from './fit-patch.js';
import { type Snapshot, withPrivateRepository } from './snapshot.js';

/** The same change as text that JSON can carry: a file whose part is not UTF-8 is written as git writes a binary one. */
export function asUtf8Patch(snapshot: Snapshot, patch: Buffer): Promise<string> {
  return withPrivateRepository(snapshot, async (repository, base, scratch) => {
    if (!(await fitPatch(repository, base, scratch, patch)).applied) return patch.toString();
    const parts = async () => {
      const diff = await repository.run(['diff-index', '--cached', '--patch', '--binary', base]);
      return diff
        .toString('latin1')
        .split(/(?<=\n)(?=diff --git )/)
        .map((part) => Buffer.from(part, 'latin1'));
    };
    const asText = await parts();
    await appendFile(join(repository.gitDir, 'info/attributes'), '* -diff\n');
    const asBinary = await parts();
    return asText.map((part, at) => (isUtf8(part) ? part : asBinary[at])).join('');
  });
}
