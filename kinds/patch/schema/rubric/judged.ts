/** Mechanism, Tests and Completeness, the dimensions that judges decide. */
import { z } from 'zod';
import type { Rubric, Score } from '../findings.js';
import { level } from '../settings.js';

/** The reason comes first, so that a model reasons before it scores. */
const answer = z.strictObject({ reason: z.string().trim().min(1), level });

export const judgeReply = z.strictObject({ mechanism: answer, tests: answer, completeness: answer });
export const judgedDimensions = judgeReply.keyof().options;

export interface Ballot {
  judge: string;
  reply: z.infer<typeof judgeReply>;
}

const longestReason = 1000;

/** Of several judges, the median. Where that falls between two, the lower. */
export function tally(ballots: readonly Ballot[]): Rubric {
  const scores = judgedDimensions.flatMap((dimension): [string, Score][] => {
    const votes = ballots.map(({ judge, reply }) => ({
      judge,
      level: reply[dimension].level,
      reason: reply[dimension].reason.slice(0, longestReason),
    }));
    const median = votes.toSorted((a, b) => a.level - b.level)[Math.floor((votes.length - 1) / 2)];
    return median ? [[dimension, { level: median.level, reason: median.reason, votes }]] : [];
  });
  return Object.fromEntries(scores);
}

/** No judge is paid to read an empty diff. */
export function nothingToJudge(): Rubric {
  return Object.fromEntries(
    judgedDimensions.map((name) => [name, { level: 0, reason: 'Nothing was changed.' }]),
  );
}
