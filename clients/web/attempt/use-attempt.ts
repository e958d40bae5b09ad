import { useState } from 'react';
import type { SWRResponse } from 'swr';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import type { TraceEvent } from '../../../domain/trace/events.js';
import type { Page } from '../../api/schemas.js';
import { aboutAttempt, questions, type ShownAttempt } from '../../render/dashboard/questions.js';
import { useAnswer } from '../data/answered.js';
import { snapshot } from '../data/source.js';
import { useStream } from '../data/use-stream.js';

export interface Attempt extends ShownAttempt {
  events: TraceEvent[];
  isLive: boolean;
  /** Set where a fork and its parent are shown side by side. */
  parting?: Parting;
}

export interface Parting {
  /** The model calls that the two share. */
  at: number;
  isFork: boolean;
}

/** The result is fetched before the trace, so that a finished attempt is never shown with an incomplete trace. */
export function useStored(ref: AttemptRef): {
  detail: SWRResponse<ShownAttempt, Error>;
  trace: SWRResponse<Page<TraceEvent>, Error>;
} {
  const detail = useAnswer(questions.attempt(ref));
  return { detail, trace: useAnswer(detail.data ? questions.trace(ref) : null) };
}

/** An attempt with its trace, which grows while it runs. */
export function useAttempt(ref: AttemptRef): { attempt?: Attempt; error?: Error } {
  const { detail, trace } = useStored(ref);
  const [streamed, setStreamed] = useState<TraceEvent[]>([]);
  const [isOver, setOver] = useState(false);
  const fetched = trace.data?.items ?? [];
  const unseen = streamed.filter(({ seq }) => seq > (fetched.at(-1)?.seq ?? -1));
  const events = unseen.length === 0 ? fetched : [...fetched, ...unseen];
  const isLive = !snapshot && !isOver && detail.data?.result === null;
  // The stream also brings the rest of a trace that is longer than one page.
  const hasMore = isLive || (!isOver && Boolean(trace.data?.next));
  const rest = aboutAttempt(ref, 'trace/events', { after: events.at(-1)?.seq });
  useStream(trace.data !== undefined && hasMore, rest, async (name, data) => {
    if (name === 'trace') setStreamed((earlier) => [...earlier, data as TraceEvent]);
    if (name !== 'end') return;
    await detail.mutate();
    setOver(true);
  });
  return {
    attempt: detail.data && trace.data && { ...detail.data, events, isLive },
    error: detail.error ?? trace.error,
  };
}
