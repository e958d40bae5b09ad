import type { Command, Exit } from '../../adapters/sandbox/sandbox.js';
import type { Budget } from '../../domain/suite/budget.js';
import type { AgentEnding } from '../context.js';
import type { Tool } from './tool.js';

/** The live environment of one try: what the agent is told, what it can do, and what it leaves. */
export interface Environment<Evidence = unknown> {
  /** Who the agent is and how to work. A variant may replace it. */
  readonly system: string;
  /** The case as the agent is told it. */
  readonly task: string;
  readonly tools: readonly Tool[];
  /** Limits that the case itself sets. They override the defaults, but not the suite or the variant. */
  readonly budget?: Budget;
  /** Runs a program where the agent works. */
  exec(command: Command): Promise<Exit>;
  /** Kills what those programs left in the background. Absent where they can leave nothing. */
  endProcesses?(): Promise<void>;
  /** Why the agent may not answer yet, if it may not. */
  objection?(): string | undefined;
  /** Does what the case's known answer does, and returns that answer. */
  applyReference(): Promise<string>;
  /**
   * Called each time that the agent has ended. On true the agent starts afresh, on what `task` and `budget` now are.
   * The journal must by then have a note that `beginsStep`.
   */
  nextStep?(): Promise<boolean>;
  /** Gathers all that grading needs and only the live environment has. */
  collect(ending: AgentEnding): Promise<Evidence>;
  close(): Promise<void>;
}

export type CommandRunner = Pick<Environment, 'exec' | 'endProcesses'>;
