import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('retrial/package.json'));

/** A file that ships in the package, such as a bundled suite. */
export function packageFile(path: string): string {
  return join(root, path);
}

/** A product of the build. */
export function distFile(path: string): string {
  return join(root, 'dist', path);
}
