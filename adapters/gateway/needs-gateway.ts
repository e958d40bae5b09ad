import { cliName } from '../../domain/agents/outside.js';
import { agentName, type Variant } from '../../domain/suite/variant.js';

/** Whether the agent is a program that runs in the sandbox, and reaches its model through a forward. */
export function needsGateway({ agent }: Variant): boolean {
  return ['command', ...cliName.options].includes(agentName(agent));
}
