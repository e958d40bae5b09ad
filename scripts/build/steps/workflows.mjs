// Bundling at build time saves every command about two seconds.
import { resolve } from 'node:path';
import { emit, isStale, sourcesIn } from '../files.mjs';

const target = 'dist/workflow-bundle.js';
const ofKinds = sourcesIn(['kinds']).filter((file) => file.endsWith('/run/workflows.ts'));

if (
  isStale(target, [
    ...sourcesIn(['workflows', 'domain/orchestration', 'domain/campaigns']),
    ...ofKinds,
    'domain/limits.ts',
    'package-lock.json',
  ])
) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const modules = ['workflows/index.ts', ...ofKinds].map((file) => file.replace(/ts$/, 'js'));
  emit('dist/all-workflows.js', modules.map((file) => `export * from './${file}';\n`).join(''));
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve('dist/all-workflows.js'),
    logger: new DefaultLogger('ERROR'),
  });
  emit(target, code);
}
