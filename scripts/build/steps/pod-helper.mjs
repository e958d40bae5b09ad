// The program that runs beside a sandbox in a pod, as one file, since it travels in the pod's manifest.
import { buildSync } from 'esbuild';
import { emit, isStale, sourcesIn } from '../files.mjs';

const target = 'dist/adapters/sandbox/kubernetes/helper.cjs';

if (isStale(target, sourcesIn(['adapters/sandbox']))) {
  const { outputFiles } = buildSync({
    entryPoints: ['adapters/sandbox/kubernetes/helper.ts'],
    bundle: true,
    minify: true,
    platform: 'node',
    target: 'node20',
    write: false,
  });
  emit(target, outputFiles[0].text);
}
