import { scratchOf, withScratch } from '../../../../adapters/sandbox/scratch.js';
import { commandAgent as commandSpec } from '../../../../domain/agents/outside.js';
import { placeCommand } from '../../../frozen-command.js';
import type { Agent } from '../agent.js';
import { runProgram } from './run-program.js';
import { toolOfferOf } from './tool-offer.js';

/** Any program: it starts in the workspace, reads the prompt on stdin and answers on stdout. */
export const commandAgent: Agent = {
  run: (context) =>
    withScratch(scratchOf(context.services), (folder) =>
      runProgram(context, {
        tools: toolOfferOf(context).served,
        async prepare() {
          const { command, mounts, env } = commandSpec.parse(context.variant.agent);
          const named = Object.entries(context.variant.files).filter(([path]) => command.includes(path));
          const frozen = Object.fromEntries(named);
          return { env, ...(await placeCommand({ command, mounts, frozen }, folder, context)) };
        },
      }),
    ),
};
