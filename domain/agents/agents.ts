/** Every agent that serves all kinds of case, and what it can do. A kind declares its own in the same way. */
import { z } from 'zod';
import { allKinds, fromKinds, type KindName, type KindTypes, kindNamed } from '../kinds.js';
import { cliOptions, commandAgent, remoteOptions } from './outside.js';

export interface AgentDeclaration {
  /** How a suite names it: as a word, or as a mapping whose first key is its name. */
  readonly spec: z.ZodType;
  /**
   * Where its work happens. `worker`: Retrial's own code, with the kind's tools. `sandbox`: a program that reaches its
   * model through the gateway. `host`: a program that runs as the user. `remote`: an HTTP endpoint.
   * `nowhere`: its answer is known beforehand.
   */
  readonly runs: 'worker' | 'sandbox' | 'host' | 'remote' | 'nowhere';
  readonly needsModel?: boolean;
  /** It can go on from the journal after a crash. Others start again. */
  readonly resumes?: boolean;
  /** No model has a part in what it does. It is a yardstick, and needs no sandbox to be safe. */
  readonly modelFree?: boolean;
}

export interface DeclaresAgents {
  /** Agents that can attempt only this kind, or that it implements in its own way. */
  readonly agents?: Readonly<Record<string, AgentDeclaration>>;
}

const cli = { runs: 'sandbox', needsModel: true, runner: 'cli' } as const;
const remote = { runs: 'remote', runner: 'remote' } as const;

/** The name alone, or the name with options under it. */
function named<Name extends string, Options extends z.ZodType>(name: Name, options: Options) {
  return z.union([z.literal(name), z.strictObject({ [name]: options } as Record<Name, Options>)]);
}

/** `runner` picks the code that runs it, in activities/attempt/agents/. */
export const sharedAgents = {
  loop: { spec: z.literal('loop'), runs: 'worker', needsModel: true, resumes: true, runner: 'loop' },
  reference: { spec: z.literal('reference'), runs: 'nowhere', modelFree: true, runner: 'reference' },
  noop: { spec: z.literal('noop'), runs: 'nowhere', modelFree: true, runner: 'noop' },
  command: { spec: commandAgent, runs: 'sandbox', runner: 'command' },
  codex: { spec: named('codex', cliOptions), ...cli },
  'claude-code': { spec: named('claude-code', cliOptions), ...cli },
  'gemini-cli': { spec: named('gemini-cli', cliOptions), ...cli },
  openclaw: { spec: named('openclaw', remoteOptions), ...remote },
  hermes: { spec: named('hermes', remoteOptions), ...remote },
  remote: { spec: z.strictObject({ remote: remoteOptions }), ...remote },
} as const satisfies Record<string, AgentDeclaration & { runner: string }>;

export type SharedAgent = (typeof sharedAgents)[keyof typeof sharedAgents];

type Spec = SharedAgent['spec'] | KindTypes[KindName]['agent'];

export type AgentSpec = z.output<Spec>;

const declarations = fromKinds(
  (): Record<string, AgentDeclaration> =>
    Object.assign(
      {},
      sharedAgents,
      ...allKinds<{ schema: DeclaresAgents }>().map(({ schema }) => schema.agents),
    ),
);

/** One flat union with the words first, so that a misspelt agent is explained by the nearest word. */
export function agentSpec(): z.ZodType<AgentSpec, z.input<Spec>> {
  const forms = Object.values(declarations()).flatMap(({ spec }) =>
    spec instanceof z.ZodUnion ? spec.options : spec,
  );
  const words = forms.flatMap((form) => (form instanceof z.ZodLiteral ? String(form.value) : []));
  const union = z.union([z.enum(words), ...forms.filter((form) => !(form instanceof z.ZodLiteral))]);
  return union as z.ZodType as z.ZodType<AgentSpec, z.input<Spec>>;
}

/** An agent is named by its word or, once parsed, by the first key of its schema. */
export function agentName(spec: AgentSpec): string {
  return typeof spec === 'string' ? spec : (Object.keys(spec)[0] ?? '');
}

export function agentOf({ agent }: { agent: AgentSpec }): AgentDeclaration {
  const declared = declarations()[agentName(agent)];
  if (!declared) throw new Error(`There is no agent named ${agentName(agent)}`);
  return declared;
}

export function canAttempt(agent: AgentSpec, kind: KindName): boolean {
  const name = agentName(agent);
  return name in sharedAgents || name in (kindNamed<{ schema: DeclaresAgents }>(kind).schema.agents ?? {});
}

/** Whether it is the floor or the ceiling: doing nothing, or giving the known answer. */
export function hasFixedScore(variant: { agent: AgentSpec }): boolean {
  const { runs, modelFree = false } = agentOf(variant);
  return runs === 'nowhere' && modelFree;
}
