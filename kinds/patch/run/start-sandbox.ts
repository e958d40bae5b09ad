import type { AttemptContext } from '../../../activities/context.js';
import type { Snapshot } from '../../../adapters/git/snapshot.js';
import { isUrl } from '../../../adapters/git/source.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { RawPath, Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { sandboxName } from '../../../domain/suite/sandbox.js';
import { eventsOf } from '../../../domain/trace/events.js';
import type { PatchCase } from '../schema/case.js';
import { preparedBase } from './setup/prepared-base.js';
import { SetupFailure } from './setup/run-setup.js';

export interface CaseSandbox {
  sandbox: Sandbox;
  /** The paths in the workspace that the case's `setup` made. */
  installed: RawPath[];
}

/** A fresh sandbox in the case's environment. With no snapshot it is empty. */
export async function startSandbox(
  testCase: PatchCase,
  snapshot: Snapshot | undefined,
  context: AttemptContext,
): Promise<Sandbox> {
  return (await startWithSetup(testCase, snapshot, context)).sandbox;
}

export async function startWithSetup(
  testCase: PatchCase,
  snapshot: Snapshot | undefined,
  context: AttemptContext,
): Promise<CaseSandbox> {
  const { source, environment } = testCase;
  const { suite, services, variant, journal, signal, progress } = context;
  if (testCase.unrunnable)
    throw new Fault('permanent', `${testCase.id} cannot be run. ${testCase.unrunnable}`);
  const provider = await openSandboxProvider(suite.sandbox, services, {
    trusted: Boolean(agentOf(variant).modelFree),
  });
  if (provider.name !== sandboxName(suite.sandbox) && eventsOf(journal.events, 'finished').length === 0) {
    const text = 'No sandbox worked on the worker, so agents that use no model ran without one.';
    await journal.append({ type: 'note', text, caveat: true });
  }
  const forwards = agentOf(variant).runs === 'sandbox';
  const hide = source === undefined || isUrl(source) ? [suite.folder] : [suite.folder, source];
  // An installed environment may hold a copy of the code, so it is left out when the agent is to see no repository.
  if (!snapshot)
    return { sandbox: await provider.start({ forwards, hide, signal, progress }), installed: [] };
  const options = {
    mounts: environment.mounts.map((mount) => ({ source: mount })),
    image: environment.image,
    platform: environment.platform,
    progress,
    hide,
    signal,
  };
  try {
    const { installed, ...folders } = await preparedBase(testCase, snapshot, provider, options, context);
    return { sandbox: await provider.start({ ...options, ...folders, forwards }), installed };
  } catch (error) {
    if (error instanceof SetupFailure)
      await journal.append({ type: 'output', source: 'setup', text: error.output, exitCode: error.exitCode });
    throw error;
  }
}
