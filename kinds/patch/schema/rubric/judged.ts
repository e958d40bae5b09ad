/** The dimensions that judges decide: Mechanism, Tests, Completeness, and those that a suite adds. */
import { z } from 'zod';
import type { Score } from '../findings.js';
import { level } from '../settings.js';

/** The reason comes first, so that a model reasons before it scores. */
const answer = z.strictObject({ reason: z.string().trim().min(1), level });

export const judgedDimensions = ['mechanism', 'tests', 'completeness'] as const;

type Reply = Record<string, z.infer<typeof answer>>;

export function judgeReply(dimensions: readonly string[]): z.ZodType<Reply> {
  return z.strictObject(Object.fromEntries(dimensions.map((name) => [name, answer])));
}

export interface Ballot {
  judge: string;
  reply: Reply;
}

const longestReason = 1000;

/** Of several judges, the median. Where that falls between two, the lower. */
export function tally(ballots: readonly Ballot[]): Record<string, Score> {
  const scores = Object.keys(ballots[0]?.reply ?? {}).flatMap((dimension): [string, Score][] => {
    const votes = ballots.flatMap(({ judge, reply: { [dimension]: vote } }) =>
      vote ? { judge, level: vote.level, reason: vote.reason.slice(0, longestReason) } : [],
    );
    const median = votes.toSorted((a, b) => a.level - b.level)[Math.floor((votes.length - 1) / 2)];
    return median ? [[dimension, { level: median.level, reason: median.reason, votes }]] : [];
  });
  return Object.fromEntries(scores);
}

/** No judge is paid to read an empty diff. */
export function nothingToJudge(dimensions: readonly string[]): Record<string, Score> {
  return Object.fromEntries(dimensions.map((name) => [name, { level: 0, reason: 'Nothing was changed.' }]));
}
