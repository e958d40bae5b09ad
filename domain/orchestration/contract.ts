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
  fault?: { kind: FaultKind; message: string };
}

export interface PlannedAttempt extends AttemptId {
  /** The limited things that it holds one of while it runs: models, and a kind's locks. */
  holds: string[];
  checkout?: string;
  index?: string;
  machine: boolean;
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

export interface Plan {
  lanes: Lane[];
  /** Of what is already done. */
  tally: Tally;
  concurrency: number;
  /** How many attempts may hold each thing at once. One, where it is not listed. */
  limits: Record<string, number>;
  maxUsd?: number;
  hasExtraRound: boolean;
}

export interface Pause {
  by: 'operator' | 'cap' | 'provider';
  reason: string;
}

export interface RunEnd {
  state: 'finished' | 'cancelled' | 'stopped';
  reason?: string;
}

export interface RunState extends Plan {
  round: 'main' | 'extra';
  /** What each attempt under way holds, by workflow id. */
  running: Record<string, string[]>;
  /** A variant's id for each provider fault since its last attempt that had none. */
  failing: string[];
  pause?: Pause;
  end?: RunEnd;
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
