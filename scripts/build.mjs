// Builds dist/: one JavaScript file per source file, the prompts beside them, then the bundles.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { transformSync } from 'esbuild';
import { emit, isStale, sourcesIn } from './build/files.mjs';

const layers = ['domain', 'adapters', 'activities', 'kinds', 'workflows', 'workers', 'clients'];
const isForBrowser = (file) => /^(clients\/web\/|kinds\/(views\.ts|\w+\/view\/))/.test(file);

for (const source of sourcesIn(layers).filter((file) => !isForBrowser(file))) {
  const target = join('dist', source.replace(/\.ts$/, '.js'));
  if (!isStale(target, [source])) continue;
  const text = readFileSync(source, 'utf8');
  const options = { loader: 'ts', format: 'esm', target: 'node20', sourcefile: source };
  emit(target, source.endsWith('.ts') ? transformSync(text, options).code : text);
}

// The CLI loads every file in commands/, so one whose source is gone must go too.
for (const built of sourcesIn(layers.map((layer) => join('dist', layer)))) {
  const name = relative('dist', built);
  if (/\.(js|d\.ts)$/.test(name) && !existsSync(name.replace(/\.(js|d\.ts)$/, '.ts')))
    rmSync(built, { force: true });
}

for (const step of readdirSync('scripts/build/steps').sort()) await import(`./build/steps/${step}`);
