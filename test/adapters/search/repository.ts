import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { project } from '../../support/project.js';
import { commitAll, inFolder } from '../git/sources.js';
import { embeddingServer } from './embedding-server.js';

export const garage = {
  'src/car.py': 'def car_speed(distance, time):\n    return distance / time\n',
  'src/http.go':
    'package http\n\n// Reads one line.\nfunc parseHTTPHeader(line string) {}\n\nfunc retry() {\n\tparseHTTPHeader("")\n}\n',
  'src/cache.ts': 'export class Cache {\n  evictOldest() {\n    retry();\n  }\n}\n',
  'tests/test_car.py': 'def test_car_speed():\n    assert car_speed(distance=4, time=2) == 2\n',
  'README.md': 'A garage, and how to paint it.\n',
};

/** A git repository in a user's folder, with an embedding endpoint. Both go when the test ends. */
export async function repository(files: object = garage, env = {}) {
  const [p, endpoint] = [await project({}, env), await embeddingServer()];
  const repo = join(p.dir, 'repo');
  const commit = async (changes: object, script = 'true') => {
    await p.write(Object.fromEntries(Object.entries(changes).map(([path, text]) => [`repo/${path}`, text])));
    return inFolder(repo, `git init -q && ${script} && ${commitAll}`);
  };
  onTestFinished(async () => {
    endpoint.close();
    await p.close();
  });
  return { ...p, repo, commit, endpoint, first: await commit(files) };
}

export const pathsOf = (found: { path: string }[]) => found.map(({ path }) => path);

/** Files that each hold one function, no two alike. */
export function manyFiles(count: number, body = 'pass') {
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/m${n}.py`, `def job_${n}():\n    ${body}\n`]),
  );
}
