import type { z } from 'zod';
import type { Services } from '../adapters/services.js';
import type { Journal } from '../adapters/store/journal.js';
import type { Start } from '../domain/forks/fork.js';
import type { AttemptRef } from '../domain/orchestration/attempt-ref.js';
import type { Suite } from '../domain/suite/suite.js';
import type { Variant } from '../domain/suite/variant.js';
import type { Stop } from '../domain/trace/events.js';
import type { Redactor } from '../domain/trace/redactor.js';

/** What a worker gives every activity. */
export interface ActivityContext {
  readonly services: Services;
  /** Aborted when the run is cancelled or the worker must go. Its reason is the error to throw. */
  readonly signal: AbortSignal;
  /** Aborted a little earlier, when the worker wants to go: finish the step in hand and start no other. */
  readonly draining: AbortSignal;
  /** Throws if the disk has been full during this step. Call it before recording what a program did. */
  checkDisk(): Promise<void>;
  /** Says what the step is doing or waiting for, in `status`, the progress bar and Temporal's UI. */
  progress(text: string | undefined): void;
  /** Keeps a suite's secrets out of the step's progress and failure, which reach Temporal's history. */
  redactWith(redactor: Redactor): void;
}

export interface StepContext extends ActivityContext {
  readonly suite: Suite;
}

export interface AttemptContext extends StepContext {
  readonly ref: AttemptRef;
  readonly variant: Variant;
  readonly journal: Journal;
  /** Set in a fork. */
  readonly start?: Start;
}

export interface AgentEnding {
  answer: string;
  stop: Stop;
}

export interface Question<T> {
  /** A name from the suite's models. */
  model: string;
  /** A word or two for the trace, such as `rubric`. */
  purpose: string;
  system: string;
  prompt: string;
  /** The reply's shape. Its JSON Schema is added to the system prompt. */
  schema: z.ZodType<T>;
}

/** Undefined when the judge gave nothing valid after retries. A provider's failure throws. */
export type AskJudge = <T>(question: Question<T>) => Promise<T | undefined>;

export interface GradeContext extends AttemptContext {
  readonly ending: AgentEnding;
  readonly askJudge: AskJudge;
}

/** For a step that a command does itself, outside any workflow. */
export function localContext(
  services: Services,
  suite: Suite,
  signal: AbortSignal = new AbortController().signal,
): StepContext {
  return { services, suite, signal, draining: signal, async checkDisk() {}, progress() {}, redactWith() {} };
}
