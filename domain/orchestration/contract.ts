/** What passes through Temporal: references and counts, never a trace, a patch or a secret. */
import type { AttemptId, AttemptRef } from './attempt-ref.js';
import type { FaultKind } from './faults.js';

/** Where a run's activities go, and how soon a silent worker is given up. */
export interface Routing {
  /** The task queue for workflows, and for work that needs only a network. */
  main: string;
  /** The task queue for work that needs a sandbox, git or a cluster. */
  machine: string;
  heartbeatMs: number;
}

export interface RunInput {
  runId: string;
  routing: Routing;
  /** Overrides the suite's own settings from the start. */
  steering?: Steering;
  /** Set when the workflow continues as new. */
  state?: RunState;
}

export interface AttemptInput {
  ref: AttemptRef;
  routing: Routing;
  machine: boolean;
  /** Why its checkout or index failed. The attempt then only records the error. */
  unprepared?: string;
}

export interface AttemptSummary {
  outcome: 'pass' | 'fail' | 'error' | 'unscored';
  usd: number;
  /** The agent's own time. */
  ms?: number;
  fault?: { kind: FaultKind; message: string };
}

/** Short attempts to make one after another, in one slot. */
export interface BatchInput {
  runId: string;
  routing: Routing;
  attempts: PlannedAttempt[];
  /** It starts no further attempt once it has spent this much. */
  maxUsd?: number;
  /** Nor once the run's steering is other than this. */
  steering: SteeringMemo;
}

export interface BatchSummary {
  /** Of the first attempts, in their order. `usd` leaves out what the run had already counted. */
  made: (AttemptSummary & { variant: string })[];
  /** Those that it did not get to, which go back in line. */
  rest: PlannedAttempt[];
  /** The mean time of those that it had to work on. */
  meanMs?: number;
}

/** How an attempt's workflow ended. One that was cancelled has no outcome. */
export type AttemptEnd = Partial<AttemptSummary> & { usd: number };

export interface PlannedAttempt extends AttemptId {
  /** The limited things that it needs one of to start: its agent's models, and a kind's locks. */
  holds: string[];
  /** It needs several models at once, so later attempts leave it a slot of each, or it might never get them all. */
  reserves?: boolean;
  checkout?: string;
  index?: string;
  /** Why its checkout or index failed, where that was found before the run continued as new. */
  unprepared?: string;
  /** What its earlier tries spent, which the run's tally already counts. */
  countedUsd?: number;
  machine: boolean;
  /** It is expected to take moments, and so may share a workflow with others. */
  short?: boolean;
  /** Numbers its case and variant, where the run is to learn from their first attempts how long they take. */
  cell?: number;
  /** Its place in the order of starting. */
  rank: number;
}

/** Attempts that wait for the same models. Separate lanes keep a busy model from holding up the others. */
export interface Lane {
  ready: PlannedAttempt[];
  /** The stored page that follows `ready`. */
  next?: string;
}

export type Tally = Record<AttemptSummary['outcome'] | 'planned' | 'usd', number>;

export interface RunPlan {
  lanes: Lane[];
  /** The counts of the attempts that were done before this plan was made. */
  tally: Tally;
  concurrency: number;
  /** How many attempts may hold each thing at once. One, where it is not listed. */
  limits: Record<string, number>;
  maxUsd?: number;
  hasExtraRound: boolean;
  /** Set where the plan goes only up to this look at the gate, and another may follow. */
  look?: number;
  /** A lane reads its next page once it has fewer attempts ready than this. */
  lowWater?: number;
  /** The order is a fair sample, so no attempt overtakes one that is still being prepared. */
  fair?: boolean;
}

export interface Pause {
  by: 'operator' | 'cap' | 'provider';
  reason: string;
}

export interface RunEnd {
  state: 'finished' | 'cancelled' | 'stopped';
  reason?: string;
}

/** What the run's workflow returns. One that ended under 0.1.0 gave no tally. */
export interface RunOutcome extends RunEnd {
  tally?: Tally;
}

export interface RunState extends RunPlan {
  round: 'main' | 'extra';
  /** What each attempt under way holds, by workflow id. */
  running: Record<string, string[]>;
  /** The `countedUsd` of those attempts under way that have one, by workflow id. */
  counted?: Record<string, number>;
  /** The batches among `running`: when each began, how many attempts it was given, and how much of the cap. */
  batches?: Record<string, { startedAt: number; attempts: number; maxUsd?: number }>;
  /** How long short attempts have lately taken, by what they hold. */
  paceMs?: Record<string, number>;
  /** By `cell`: how long its longest attempt took, or null until one has ended. */
  seenMs?: Record<number, number | null>;
  /** Attempts under way that wait for a slot of their judge, first come first. */
  line?: SlotRequest[];
  /**
   * One variant id for each provider fault in a row. A variant's entries are cleared when one of its attempts
   * ends without a fault.
   */
  failing: string[];
  pause?: Pause;
  end?: RunEnd;
}

/** How `holds` and `limits` name a model. */
export const modelHold = (name: string): string => `model:${name}`;

/** The `slot` signal, by which an attempt under way asks for a slot or gives one back. */
export interface SlotRequest {
  workflowId: string;
  hold: string;
  wanted: boolean;
}

/** The `steer` signal. */
export interface Steering {
  paused?: boolean;
  concurrency?: number;
  maxUsd?: number;
}

/** The run workflow's `steering` memo, which can be read with no worker up. */
export type SteeringMemo = Pick<RunState, 'pause' | 'concurrency' | 'maxUsd'>;

/** The `progress` query. */
export interface RunProgress {
  tally: Tally;
  running: number;
  pause?: Pause;
}
