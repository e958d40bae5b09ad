import { createHash } from 'node:crypto';
import type { Selection } from '../../../domain/report/selection.js';
import { type AttemptResult, attemptResult } from '../../../domain/runs/result.js';
import { type RunRecord, runRecord } from '../../../domain/runs/run.js';
import { noUsage } from '../../../domain/trace/usage.js';

const outcomes: Record<string, string> = { p: 'pass', f: 'fail', e: 'error', u: 'unscored' };
const at = '2026-01-01T00:00:00.000Z';

export interface Particulars {
  run?: Partial<RunRecord>;
  suite?: object;
  /** Case ids by position. Otherwise c1, c2 and so on. */
  ids?: string[];
  labels?: Record<string, string>[];
  result?(result: AttemptResult): Partial<AttemptResult>;
}

/**
 * A word for each case and a letter for each attempt: Pass, Fail, Error, Unscored, or `.` for one not made.
 * Small letters are extra attempts. A variant named `reference` or `noop` has that agent.
 */
export function madeUpRun(grid: Record<string, string>, particulars: Particulars = {}): Selection {
  const columns = Object.entries(grid).map(([variant, words]) => ({ variant, words: words.split(' ') }));
  const first = columns[0]?.words ?? [];
  const ids = first.map((_, index) => particulars.ids?.[index] ?? `c${index + 1}`);
  const run = runRecord.parse({
    format: 1,
    id: 'made-up',
    createdAt: at,
    suite: {
      name: 'suite',
      cases: './cases',
      folder: '/suite',
      attempts: first[0]?.replace(/[a-z]/g, '').length,
      extraAttempts: 0,
      variants: columns.map(({ variant: id }) => ({
        id,
        agent: /^(reference|noop)$/.test(id) ? id : 'loop',
      })),
      ...particulars.suite,
    },
    cases: ids.map((id, index) => ({
      id,
      kind: 'patch',
      labels: particulars.labels?.[index] ?? {},
      blob: createHash('sha256').update(id).digest('hex'),
    })),
    ...particulars.run,
  });
  const results = columns.flatMap(({ variant, words }) =>
    words.flatMap((word, index) =>
      [...word].flatMap((letter, place) =>
        letter === '.' ? [] : resultOf(ids[index], variant, place + 1, letter),
      ),
    ),
  );
  return { run, results: results.map((result) => ({ ...result, ...particulars.result?.(result) })) };
}

export function times(count: number, word: string): string {
  return Array(count).fill(word).join(' ');
}

function resultOf(
  caseId: string | undefined,
  variant: string,
  attempt: number,
  letter: string,
): AttemptResult {
  const outcome = outcomes[letter.toLowerCase()];
  return attemptResult.parse({
    format: 1,
    case: caseId,
    variant,
    attempt,
    outcome,
    reason: `It was a ${outcome}`,
    extra: letter === letter.toLowerCase(),
    agent: noUsage,
    judge: noUsage,
    toolCalls: 0,
    tries: 1,
    ms: 1000,
    waitedMs: 0,
    finishedAt: at,
  });
}
