import type { z } from 'zod';
import type { Sandbox } from '../adapters/sandbox/sandbox.js';
import type { LoadableKind } from '../adapters/suite-files/formats.js';
import type { KindReport, KindSchema } from '../domain/kind-parts.js';
import type { Case } from '../domain/kinds.js';
import { addKind, type KindName, kindNamed } from '../domain/kinds.js';
import type { Grade } from '../domain/runs/result.js';
import type { Suite } from '../domain/suite/suite.js';
import type { Variant } from '../domain/suite/variant.js';
import type { Agent } from './attempt/agents/agent.js';
import type { Environment } from './attempt/environment.js';
import type { ActivityContext, AttemptContext, GradeContext, StepContext } from './context.js';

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
  /** The built-in agent needs just one model call for it. */
  oneCall?: boolean;
}

/** The `run` part of a kind. A fault is thrown; whatever the agent does is not. */
export interface KindRunner<C extends Case = Case, Evidence = unknown> {
  readonly evidence: z.ZodType<Evidence>;
  /** Whether a fresh environment can be brought to where a lost one was by replaying its tools. */
  replayable(testCase: C): boolean;
  /** Agents that only this kind has, by `agentName`. */
  readonly agents?: Readonly<Record<string, Agent<C>>>;
  demands(testCase: C, variant: Variant, suite: Suite): Demands;
  /** Puts what attempts need into the store. Idempotent, and quick when it is already there. */
  checkout?(testCase: C, context: StepContext): Promise<void>;
  /** Whether `checkout` reads something that only the submitting machine may have. */
  isLocal?(testCase: C): boolean;
  index?(testCase: C, context: StepContext): Promise<void>;
  open(testCase: C, context: AttemptContext): Promise<Environment<Evidence>>;
  /** Reads stored evidence only, so it can be repeated with no agent. */
  grade(testCase: C, evidence: Evidence, context: GradeContext): Promise<Grade>;
  /** A fresh sandbox with the files that the agent left, for graders. Without this they get an empty one. */
  restoreWorkspace?(testCase: C, evidence: Evidence, context: GradeContext): Promise<Sandbox>;
  /** Why `validate` cannot run the `reference` agent on this case, if it cannot. */
  lacksReference?(testCase: C): string | undefined;
  /** What `validate` should say of the case, beyond whether the reference passes and nothing fails. */
  inspect?(testCase: C, context: StepContext): Promise<string[]>;
}

/** A kind of case: its folder's `index.ts` gives this. */
export interface Kind extends LoadableKind {
  readonly schema: KindSchema;
  readonly report?: KindReport;
  /** Its `run` part, which is imported only by a worker that meets such a case. */
  run(): Promise<KindRunner>;
  /** For the workflows in its `run/workflows.ts`, where it has any of its own. */
  readonly activities?: Readonly<
    Record<string, (context: ActivityContext, ...args: never[]) => Promise<unknown>>
  >;
}

export function registerKind(kind: Kind): void {
  addKind(kind);
}

export function kindOf(name: KindName): Promise<KindRunner> {
  return kindNamed<Kind>(name).run();
}
