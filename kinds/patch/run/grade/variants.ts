import { agentName, type Variant } from '../../../../domain/suite/variant.js';

/** These leave a patch that is known beforehand, and use no tool. */
const replaying = ['reference', 'noop', 'predictions'];

export function usesIndex({ agent, access = 'local' }: Variant): boolean {
  return access !== 'local' && !replaying.includes(agentName(agent));
}

/** Whether nothing that a model wrote will run. Predictions are a model's work. */
export function isTrusted({ agent }: Pick<Variant, 'agent'>): boolean {
  return ['reference', 'noop', 'baseline'].includes(agentName(agent));
}
