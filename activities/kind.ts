import type { z } from 'zod';
import type { Command, Exit } from '../adapters/sandbox/sandbox.js';
import type { Case } from '../domain/kinds.js';
import type { Grade } from '../domain/runs/result.js';
import type { Budget } from '../domain/suite/budget.js';
import type { Suite } from '../domain/suite/suite.js';
import type { Variant } from '../domain/suite/variant.js';
import type { Agent, AgentEnding } from './attempt/agents/agent.js';
import type { Tool } from './attempt/tool.js';
import type { AttemptContext, GradeContext, StepContext } from './context.js';

/** The live environment of one try: what the agent is told, what it can do, and what it leaves. */
export interface Stage<Evidence = unknown> {
  /** Who the agent is and how to work. A variant may replace it. */
  readonly system: string;
  /** The case as the agent is told it. */
  readonly task: string;
  readonly tools: readonly Tool[];
  /** Limits that the case itself sets. They override the defaults, but not the suite or the variant. */
  readonly budget?: Budget;
  /** Runs a program where the agent works. */
  exec(command: Command): Promise<Exit>;
  /** Why the agent may not answer yet, if it may not. */
  objection?(): string | undefined;
  /** Does what the case's known answer does, and returns that answer. */
  applyReference(): Promise<string>;
  /** Gathers all that grading needs and only the live environment has. */
  collect(ending: AgentEnding): Promise<Evidence>;
  close(): Promise<void>;
}

/** What the scheduler must know of an attempt before it starts. */
export interface Demands {
  /** Attempts with the same key share one `checkout`. */
  checkout?: string;
  /** Attempts with the same key share one `index`, which follows their checkout. */
  index?: string;
  /** Attempts that name the same lock never run at once. */
  locks?: string[];
  /** Whether it needs a worker with a sandbox, git or a cluster, and not just a network. */
  machine: boolean;
}

/** All that the pipeline knows of a kind of case. A fault is thrown; whatever the agent does is not. */
export interface CaseKind<C extends Case = Case, Evidence = unknown> {
  readonly evidence: z.ZodType<Evidence>;
  /** Whether a fresh stage can be brought to where a lost one was by replaying its tools. */
  readonly replayable: boolean;
  /** Agents that only this kind has, by `agentName`. */
  readonly agents?: Readonly<Record<string, Agent<C>>>;
  demands(task: C, variant: Variant, suite: Suite): Demands;
  /** Puts what attempts need into the store. Idempotent, and quick when it is already there. */
  checkout?(task: C, context: StepContext): Promise<void>;
  /** Whether `checkout` reads something that only the submitting machine may have. */
  isLocal?(task: C): boolean;
  index?(task: C, context: StepContext): Promise<void>;
  open(task: C, context: AttemptContext): Promise<Stage<Evidence>>;
  /** Reads stored evidence only, so it can be repeated with no agent. */
  grade(task: C, evidence: Evidence, context: GradeContext): Promise<Grade>;
  /** Why `validate` cannot run the `reference` agent on this case, if it cannot. */
  lacksReference?(task: C): string | undefined;
  /** What `validate` should say of the case, beyond whether the reference passes and nothing fails. */
  inspect?(task: C, context: StepContext): Promise<string[]>;
}
