import { useEffect, useRef } from 'react';
import type { SWRResponse } from 'swr';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import type { ShownAttempt } from '../../../domain/report/attempt-detail.js';
import type { TraceEvent } from '../../../domain/trace/events.js';
import type { Page } from '../../api/schemas.js';
import { aboutAttempt, questions } from '../../render/dashboard/questions.js';
import { retryMs, useAnswer } from '../data/answered.js';
import { snapshot } from '../data/source.js';
import { useStream } from '../data/use-stream.js';

export interface Attempt extends ShownAttempt {
  events: TraceEvent[];
  isLive: boolean;
  /** Set where a fork and its parent are shown side by side. */
  parting?: Parting;
  /** The trace of the attempt that is shown beside it. */
  beside?: TraceEvent[];
}

export interface Parting {
  /** The model calls that the two share. */
  at: number;
  isFork: boolean;
}

/** The result is fetched before the trace, so that a finished attempt is never shown with an incomplete trace. */
export function useStored(ref: AttemptRef | undefined): {
  detail: SWRResponse<ShownAttempt, Error>;
  trace: SWRResponse<Page<TraceEvent>, Error>;
} {
  const detail = useAnswer(ref ? questions.attempt(ref) : null);
  return { detail, trace: useAnswer(ref && detail.data ? questions.trace(ref) : null) };
}

/** An attempt with its trace, which grows while it runs. */
export function useAttempt(ref: AttemptRef): { attempt?: Attempt; error?: Error } {
  const { detail, trace } = useStored(ref);
  const { result, runState } = detail.data ?? {};
  // Until its result is final, its run can be resumed, cancelled or killed at any time.
  const mayChange = !snapshot && (result === null || result?.outcome === 'error');
  useAnswer(mayChange ? questions.attempt(ref) : null, {
    refreshInterval: retryMs,
    revalidateOnMount: false,
  });
  const isLive = !snapshot && result === null && (runState ?? 'running') === 'running';

  // The news that it has ended can come before the stream has brought its last steps.
  const phase = detail.data && (result?.finishedAt ?? runState ?? '');
  const seen = useRef(phase);
  const { mutate: changeTrace } = trace;
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== phase) changeTrace();
    seen.current = phase;
  }, [phase, changeTrace]);

  // The stream also brings the rest of a trace that is longer than one page.
  const hasMore = trace.data !== undefined && (isLive || trace.data.next !== null);
  const rest = aboutAttempt(ref, 'trace/events', { after: trace.data && lastStep(trace.data)?.seq });
  useStream(hasMore, rest, (name, data) => {
    const inPlace = { revalidate: false };
    if (name === 'trace') changeTrace((page) => page && withEvent(page, data as TraceEvent), inPlace);
    if (name !== 'end') return;
    if (trace.data?.next) changeTrace((page) => page && { ...page, next: null }, inPlace);
    detail.mutate();
  });
  return {
    attempt: detail.data && trace.data && { ...detail.data, events: trace.data.items, isLive },
    error: detail.error ?? trace.error,
  };
}

/** A late call has the number of the step that it would have been, which another try may have yet to take. */
function lastStep({ items }: Page<TraceEvent>): TraceEvent | undefined {
  return items.findLast(({ type }) => type !== 'late_call');
}

function withEvent(page: Page<TraceEvent>, event: TraceEvent): Page<TraceEvent> {
  return event.seq > (lastStep(page)?.seq ?? -1) ? { ...page, items: [...page.items, event] } : page;
}
