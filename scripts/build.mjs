// Builds dist/: one JavaScript file per source file, the prompts beside them, then the bundles.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { emit, isStale, sourcesIn } from './build/files.mjs';

const layers = ['domain', 'adapters', 'activities', 'workflows', 'workers', 'clients'];

for (const source of sourcesIn(layers).filter((file) => !file.startsWith('clients/web/'))) {
  const target = join('dist', source.replace(/\.ts$/, '.js'));
  if (!isStale(target, [source])) continue;
  const text = readFileSync(source, 'utf8');
  const options = { loader: 'ts', format: 'esm', target: 'node20', sourcefile: source };
  emit(target, source.endsWith('.ts') ? transformSync(text, options).code : text);
}

for (const step of readdirSync('scripts/build/steps').sort()) await import(`./build/steps/${step}`);
