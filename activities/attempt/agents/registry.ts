import { Fault } from '../../../domain/orchestration/faults.js';
import { agentName, type Variant } from '../../../domain/suite/variant.js';
import type { CaseKind } from '../../kind.js';
import type { Agent } from './agent.js';

const answered = { reason: 'answered' } as const;

const agents: Record<string, () => Promise<Agent>> = {
  loop: async () => (await import('./loop/loop.js')).loopAgent,
  reference: async () => ({
    run: async ({ stage }) => ({ answer: await stage.applyReference(), stop: answered }),
  }),
  noop: async () => ({ run: async () => ({ answer: '', stop: answered }) }),
};

export async function agentFor(variant: Variant, kind: CaseKind): Promise<Agent> {
  const name = agentName(variant.agent);
  const agent =
    kind.agents?.[name] ??
    (await agents[name]?.()) ??
    (await import('./outside/index.js')).outsideAgents[name];
  if (!agent) throw new Fault('permanent', `The ${name} agent cannot attempt this kind of case`);
  return agent;
}
