import { resolve } from 'node:path';

/** A bundled bug, and its fix as Retrial's tools and as a shell command would make it. */
export const bug = resolve('cases/bugs/zero-retries');
export const file = 'packages/api/src/job-request.js';
export const search = { query: 'retries default' };
export const edit = { path: file, old: 'body.retries || DEFAULT', new: 'body.retries ?? DEFAULT' };
export const sed = `sed -i 's/${edit.old}/${edit.new}/' ${file}`;
