/** Checks that use each service for real. What they throw is the finding. */

import { Bubblewrap } from '../../../adapters/sandbox/bubblewrap/bubblewrap.js';
import { openSandboxProvider, sandboxProblem } from '../../../adapters/sandbox/open-sandbox.js';
import { searchServicesOf } from '../../../adapters/search/search-services.js';
import type { Services } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { requireConditionalWrites } from '../../../adapters/store/records.js';
import { withTemporal } from '../../../adapters/temporal/connection.js';
import { hasWorker, sharedRouting } from '../../../adapters/temporal/queues.js';
import { podSetting, type SandboxSetting } from '../../../domain/suite/sandbox.js';
import { type Finding, ok } from './check.js';

export function checkTemporal(services: Services): Promise<Finding> {
  return withTemporal(services, async (temporal) => {
    const { serverVersion } = await temporal.client.workflowService.getSystemInfo({});
    if (temporal.embedded) return ok(`embedded server ${serverVersion}`);
    const { main } = sharedRouting(services.env);
    const workers = (await hasWorker(temporal, main)) ? 'workers serve' : 'no worker serves';
    return ok(
      `${serverVersion} at ${temporal.settings.address}, namespace ${temporal.namespace}; ${workers} ${main}`,
    );
  });
}

export async function checkStore({ store }: Services): Promise<Finding> {
  await requireConditionalWrites(store);
  await Promise.all([store.get(keys.writeProbe), store.folders(keys.runs)]);
  return ok(store.location);
}

export async function checkSandbox(
  services: Services,
  setting: SandboxSetting | undefined,
): Promise<Finding> {
  const problem = await sandboxProblem(setting, services, { trusted: false });
  // The model-free agents run without the default sandbox.
  if (problem) return { status: setting ? 'failed' : 'absent', detail: problem.message, fix: problem.fix };
  const provider = await openSandboxProvider(setting, services, { trusted: false });
  if (podSetting(setting)) {
    // Only a pod shows that the cluster admits it, has its images, and leaves it no network.
    await (await provider.start({})).stop();
    return ok('kubernetes: a pod started, with no network');
  }
  if (!(provider instanceof Bubblewrap) || provider.overlays) return ok(provider.name);
  const fix = 'Overlays are faster. They need bubblewrap 0.11, Linux 5.11 and RETRIAL_HOME on a local disk.';
  return { ...ok('bubblewrap, copying each workspace'), fix };
}

export async function checkSearch(services: Services): Promise<Finding> {
  return ok((await searchServicesOf(services)).backend.name);
}
