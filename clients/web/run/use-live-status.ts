import { useEffect, useRef } from 'react';
import { type SWRResponse, useSWRConfig } from 'swr';
import type { Report } from '../../../domain/report/report.js';
import type { LiveStatus } from '../../api/schemas.js';
import { aboutRun, questions } from '../../render/dashboard/questions.js';
import { useAnswer } from '../data/answered.js';
import { snapshot } from '../data/source.js';
import { useStream } from '../data/use-stream.js';
import { doneIn, hasEnded } from '../runs/progress.js';

const restMs = 1500;
const askAgainMs = 3000;

/** A run's status as it changes. As attempts end, the figures on the page are asked for again. */
export function useLiveStatus(runId: string, report: Report | undefined): SWRResponse<LiveStatus, Error> {
  // It waits for the report, which the reader came for: on a large run each takes the server a while.
  const answer = useAnswer(snapshot || !report ? null : questions.status(runId));
  const isFinal = Boolean(report?.progress.ending ?? report?.importedFrom);
  const status = answer.data;
  useStream(status !== undefined && !hasEnded(status), aboutRun(runId, 'events'), (name, data) => {
    if (name === 'status') answer.mutate(data as LiveStatus, { revalidate: false });
  });
  // The stream ends with the run, but somebody else may resume it.
  const mayReturn = status !== undefined && hasEnded(status) && !status.importedFrom;
  const askAgain = answer.mutate;
  useEffect(() => {
    if (!mayReturn) return;
    const timer = setInterval(() => document.hidden || askAgain(), askAgainMs);
    return () => clearInterval(timer);
  }, [mayReturn, askAgain]);

  const { mutate } = useSWRConfig();
  const progress = status && `${status.state} ${doneIn(status)} ${status.tally.error}`;
  const refresh = useRef({ seen: progress, isQueued: false, last: Promise.resolve<unknown>(undefined) });
  useEffect(() => {
    const state = refresh.current;
    const hasMoved = state.seen !== progress && !(state.seen === undefined && isFinal);
    state.seen = progress;
    if (!hasMoved || state.isQueued) return;
    // One at a time with a rest between, so a large run's report is never asked for faster than it is made.
    state.isQueued = true;
    state.last = state.last.then(async () => {
      state.isQueued = false;
      await mutate((key) =>
        [aboutRun(runId, 'report'), aboutRun(runId, 'failures'), '/comparisons'].some((path) =>
          String(key).startsWith(path),
        ),
      );
      await new Promise((resolve) => setTimeout(resolve, restMs));
    });
  }, [progress, isFinal, runId, mutate]);
  return answer;
}
