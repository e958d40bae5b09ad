import { agentName, type SharedAgent, sharedAgents } from '../../../domain/agents/agents.js';
import { cliName } from '../../../domain/agents/outside.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { Variant } from '../../../domain/suite/variant.js';
import type { KindRunner } from '../../kind.js';
import type { Agent } from './agent.js';

const answered = { reason: 'answered' } as const;

/** Loaded on first use, so that a run pays only for the agents that it has. */
const runners: Record<SharedAgent['runner'], (name: string) => Promise<Agent>> = {
  loop: async () => (await import('./loop/loop.js')).loopAgent,
  reference: async () => ({
    run: async ({ environment }) => ({ answer: await environment.applyReference(), stop: answered }),
  }),
  noop: async () => ({ run: async () => ({ answer: '', stop: answered }) }),
  command: async () => (await import('./outside/command.js')).commandAgent,
  cli: async (name) => (await import('./outside/cli.js')).cliAgent(cliName.parse(name)),
  remote: async () => (await import('./outside/remote.js')).remoteAgent,
};

export async function agentFor(variant: Variant, kind: Pick<KindRunner, 'agents'>): Promise<Agent> {
  const name = agentName(variant.agent);
  const shared = (sharedAgents as Record<string, SharedAgent>)[name];
  const agent = kind.agents?.[name] ?? (shared && (await runners[shared.runner](name)));
  if (!agent) throw new Fault('permanent', `The ${name} agent cannot attempt this kind of case`);
  return agent;
}
