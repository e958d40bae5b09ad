import type { AttemptContext } from '../../../activities/context.js';
import type { Snapshot } from '../../../adapters/git/snapshot.js';
import { isUrl } from '../../../adapters/git/source.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { sandboxName } from '../../../domain/suite/sandbox.js';
import { eventsOf } from '../../../domain/trace/events.js';
import type { PatchCase } from '../schema/case.js';

/** A fresh sandbox in the case's environment. With no snapshot it is empty. */
export async function startSandbox(
  { source, environment }: PatchCase,
  snapshot: Snapshot | undefined,
  { suite, services, variant, journal, signal }: AttemptContext,
): Promise<Sandbox> {
  const provider = await openSandboxProvider(suite.sandbox, services, {
    trusted: Boolean(agentOf(variant).modelFree),
  });
  if (provider.name !== sandboxName(suite.sandbox) && eventsOf(journal.events, 'finished').length === 0) {
    const text = 'No sandbox worked on the worker, so agents that use no model ran without one.';
    await journal.append({ type: 'note', text, caveat: true });
  }
  return provider.start({
    base: snapshot?.dir,
    // An installed environment may hold a copy of the code, so its mounts are left out when the agent is to see no
    // repository.
    mounts: snapshot && environment.mounts.map((mount) => ({ source: mount })),
    image: snapshot && environment.image,
    forwards: agentOf(variant).runs === 'sandbox',
    signal,
    hide: source === undefined || isUrl(source) ? [suite.folder] : [suite.folder, source],
  });
}
