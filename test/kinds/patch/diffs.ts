import { createTwoFilesPatch } from 'diff';
import { commitAll, inFolder } from '../../adapters/git/sources.js';

/** A diff from some files to others, as git writes it. A file that becomes null is deleted. */
export function diffOf(base, changes) {
  return Object.entries<string | null>(changes)
    .map(([path, after]) => {
      const before = base[path];
      const names = [
        before === undefined ? '/dev/null' : `a/${path}`,
        after === null ? '/dev/null' : `b/${path}`,
      ];
      const mode =
        before === undefined ? 'new file mode 100644\n' : after === null ? 'deleted file mode 100644\n' : '';
      const body = createTwoFilesPatch(names[0], names[1], before ?? '', after ?? '', undefined, undefined, {
        context: 3,
      });
      return `diff --git a/${path} b/${path}\n${mode}${body.slice(body.indexOf('--- '))}`;
    })
    .join('');
}

/** Commits a folder's files, making it a repository if need be, and returns the hash. */
export const commit = (folder) => inFolder(folder, `git init -q && ${commitAll}`);

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
