/** What the dashboard asks the API. An export answers the same questions ahead of time. */
import type { CampaignStatus } from '../../../domain/campaigns/status.js';
import type { Explanation } from '../../../domain/explain/explanation.js';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import type { ShownAttempt } from '../../../domain/report/attempt-detail.js';
import type { Comparison } from '../../../domain/report/comparison.js';
import type { Failures } from '../../../domain/report/failures.js';
import type { Report } from '../../../domain/report/report.js';
import type { TraceEvent } from '../../../domain/trace/events.js';
import type { LiveStatus, Page, Session } from '../../api/schemas.js';

/** A path under /api/v1, with the type of its answer. */
export type Question<Answer> = string & { answer?: Answer };

/** An exported dashboard's data. */
export interface Snapshot {
  runId: string;
  answers: Record<string, unknown>;
  /** The files that hold further answers. */
  files: Record<string, string>;
}

function ask(path: string, params: Record<string, string | number | string[] | undefined> = {}): string {
  const entries = Object.entries(params).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return entries.length === 0 ? path : `${path}?${new URLSearchParams(entries)}`;
}

export function aboutRun(runId: string, part = ''): string {
  return `/runs/${encodeURIComponent(runId)}${part && `/${part}`}`;
}

export function aboutAttempt(ref: AttemptRef, part: string, more: Parameters<typeof ask>[1] = {}): string {
  return ask(aboutRun(ref.runId, part), {
    case: ref.case,
    variant: ref.variant,
    attempt: ref.attempt,
    ...more,
  });
}

export const questions = {
  session: (): Question<Session> => '/session',
  runs: (cursor?: string): Question<Page<LiveStatus>> => ask('/runs', { limit: 25, cursor }),
  status: (runId: string): Question<LiveStatus> => aboutRun(runId),
  report: (runId: string, where: string[] = []): Question<Report> =>
    ask(aboutRun(runId, 'report'), { where, analyses: 'false' }),
  failures: (runId: string, where: string[]): Question<Failures> =>
    ask(aboutRun(runId, 'failures'), { where }),
  explanations: (runId: string): Question<{ items: Explanation[] }> => aboutRun(runId, 'explanations'),
  comparison: (baseline: string, candidate: string, where: string[], score?: string): Question<Comparison> =>
    ask('/comparisons', { baseline, candidate, where, score }),
  attempt: (ref: AttemptRef): Question<ShownAttempt> => aboutAttempt(ref, 'attempt'),
  trace: (ref: AttemptRef): Question<Page<TraceEvent>> => aboutAttempt(ref, 'trace', { limit: 20_000 }),
  campaigns: (cursor?: string): Question<Page<CampaignStatus>> => ask('/campaigns', { cursor }),
  firings: (id: string): Question<Pick<CampaignStatus, 'firings'>> =>
    `/campaigns/${encodeURIComponent(id)}/firings`,
  campaign: (id: string): Question<CampaignStatus> => `/campaigns/${encodeURIComponent(id)}`,
};
