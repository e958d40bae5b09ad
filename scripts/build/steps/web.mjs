// The dashboard: one script, one style sheet and the page, which `serve` and the exports all use.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { emit, isStale, sourcesIn } from '../files.mjs';

const page = 'dist/web/index.html';
const sources = sourcesIn(['clients/web', 'clients/render/dashboard', 'domain/report', 'kinds']);

if (isStale(page, [...sources, 'package-lock.json'])) {
  const { outputFiles } = await build({
    entryPoints: [{ in: 'clients/web/main.tsx', out: 'app' }, 'clients/web/styles/app.css'],
    entryNames: '[name]',
    outdir: 'dist/web',
    bundle: true,
    jsx: 'automatic',
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    write: false,
  });
  for (const { path, text } of outputFiles) emit(join('dist/web', basename(path)), text);
  emit(page, readFileSync('clients/web/index.html'));
}
