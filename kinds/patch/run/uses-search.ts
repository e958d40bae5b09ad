import { agentOf } from '../../../domain/agents/agents.js';
import type { Variant } from '../../../domain/suite/variant.js';

export function usesSearch({ agent, access = 'local' }: Variant): boolean {
  return access !== 'local' && agentOf({ agent }).runs !== 'nowhere';
}
