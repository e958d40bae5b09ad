// Bundling at build time saves every command about two seconds.
import { resolve } from 'node:path';
import { emit, isStale, sourcesIn } from '../files.mjs';

const target = 'dist/workflow-bundle.js';

if (
  isStale(target, [
    ...sourcesIn(['workflows', 'domain/orchestration', 'domain/campaigns']),
    'package-lock.json',
  ])
) {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve('dist/workflows/index.js'),
    logger: new DefaultLogger('ERROR'),
  });
  emit(target, code);
}
