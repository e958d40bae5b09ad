import type { ReactNode } from 'react';
import type { Findings } from '../../../domain/kinds.js';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import type { Terms } from '../../../domain/report/charts/chart.js';
import type { Label } from '../../../domain/runs/labels.js';

export interface Tags {
  terms: Terms<string>;
  /** The grader's tag, where it could give one. */
  rule?: string;
  label?: Pick<Label, 'tag' | 'by' | 'note' | 'at'>;
}

/** The `view` part of a kind: how an attempt's page shows what the grader found. */
export interface KindView<F = Findings> {
  Cards(props: { subject: AttemptRef; findings: F }): ReactNode;
  /** For a kind that tags its failures. */
  tags?(findings: F): Tags;
  /** The steps of the trace that the grade rests on, by their `seq`. */
  stepsBehind?(findings: F): number[];
  /** The text that a link with `?cite=N` marks in the trace. */
  citedText?(findings: F, cite: number): string | undefined;
}
