import type { ReactNode } from 'react';
import type { Findings } from '../../../domain/kinds.js';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';

/** The `view` part of a kind: how an attempt's page shows what the grader found. */
export interface KindView<F = Findings> {
  Cards(props: { subject: AttemptRef; findings: F }): ReactNode;
  /** The steps of the trace that the grade rests on, by their `seq`. */
  stepsBehind?(findings: F): number[];
  /** The text that a link with `?cite=N` marks in the trace. */
  citedText?(findings: F, cite: number): string | undefined;
}
