import { resolve } from 'node:path';
import type { Mount } from '../../../../adapters/sandbox/sandbox.js';
import { agentName } from '../../../../domain/agents/agents.js';
import { cliName, cliOptions, commandAgent, optionsOf } from '../../../../domain/agents/outside.js';
import type { AttemptContext } from '../../../context.js';

/** What an outside agent will ask to be shown of the worker's disk, for a sandbox that takes mounts only as it starts. */
export async function mountsOfAgent(context: AttemptContext): Promise<Mount[]> {
  const { agent } = context.variant;
  const name = cliName.safeParse(agentName(agent)).data;
  if (name) {
    const { installed } = await import('./cli.js');
    return (await installed(name, cliOptions.parse(optionsOf(agent) ?? {}), context)).mounts;
  }
  const { mounts = [] } = commandAgent.safeParse(agent).data ?? {};
  return mounts.map((mount) => ({ source: resolve(context.suite.folder, mount) }));
}
