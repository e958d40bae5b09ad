import { z } from 'zod';
import { tally } from '../forks/fork-result.js';
import { attemptName } from '../orchestration/attempt-ref.js';
import { caveatsOf } from '../report/caveats.js';
import { spendOf } from '../report/spend.js';
import type { RunEnding } from '../runs/run.js';
import { sum } from '../statistics/descriptive.js';
import { estimate, wilson } from '../statistics/estimate.js';
import type { Tally } from '../statistics/pass-rate.js';
import { rescuesOf, variantRescues } from './rescues.js';
import { type Explaining, type Search, searchesOf } from './searches.js';

const side = tally.extend({ rate: estimate });

const stepFinding = z.object({
  case: z.string(),
  variant: z.string(),
  attempt: z.int(),
  calls: z.int().describe('The model calls of the failed attempt'),
  finding: z.enum(['found', 'no_single_step', 'unfinished', 'error']),
  step: z.int().optional().describe('The model call, from 1, after which it no longer recovers'),
  seq: z.int().optional().describe("That call's event in the trace"),
  did: z.string().optional().describe('What the agent did in it'),
  before: side.optional().describe('Fresh attempts that kept the calls before it'),
  after: side.optional().describe('Fresh attempts that kept it too'),
  reason: z.string().optional().describe('Of an error'),
  attempts: z.int().describe('What the search made'),
  modelCalls: z.int(),
  usd: z.number().nullable(),
});

/** Why a run's attempts failed, as far as it has been measured. */
export const explanation = z.object({
  format: z.literal(1),
  runId: z.string().describe('The run that holds its attempts'),
  parent: z.string().describe('The run that is explained'),
  state: z.enum(['finished', 'capped', 'unfinished']).describe('capped: more was wanted than its cap allows'),
  reason: z.string().optional().describe('Why its run stopped'),
  variants: z.array(variantRescues),
  steps: z.array(stepFinding).describe('Of the failed attempts at cases where another attempt passed'),
  attempts: z.int(),
  errors: z.int(),
  firstError: z.string().optional(),
  usd: z.number().nullable(),
  maxUsd: z.number().optional(),
  caveats: z.array(z.string()),
});

export type StepFinding = z.infer<typeof stepFinding>;
export type Explanation = z.infer<typeof explanation>;

export function explanationOf(
  current: Explaining,
  ending: RunEnding | undefined,
  maxUsd: number | undefined,
): Explanation {
  const { run, results, unfinished = [] } = current;
  const steps = searchesOf(current).map(findingOf);
  const made = new Set(results.map(attemptName));
  const isWhole =
    [...(run.todo ?? []), ...current.probes].every((id) => made.has(attemptName(id))) &&
    steps.every(({ finding }) => finding !== 'unfinished');
  const { paid } = spendOf([...results, ...unfinished]);
  const isCapped = maxUsd !== undefined && (ending ? ending.state === 'finished' : paid.knownUsd >= maxUsd);
  const errors = results.filter(({ outcome }) => outcome === 'error');
  return {
    format: 1,
    runId: run.id,
    parent: run.parent?.runId ?? '',
    state: isWhole ? 'finished' : isCapped ? 'capped' : 'unfinished',
    reason: ending?.reason,
    variants: rescuesOf(current),
    steps,
    attempts: results.length,
    errors: errors.length,
    firstError: errors[0]?.reason,
    usd: paid.usd,
    maxUsd,
    caveats: caveatsOf({ ...run, caveats: [] }, results),
  };
}

function findingOf({ case: id, from, calls, made, state }: Search): StepFinding {
  const now = state();
  const sideOf = (counts: Tally) => ({
    ...counts,
    rate: wilson(counts.passes / counts.scored, counts.scored),
  });
  const unscored = made.find(({ outcome }) => outcome === 'error' || outcome === 'unscored');
  return {
    case: id,
    ...from,
    calls,
    finding: now.state === 'open' ? 'unfinished' : now.state,
    ...(now.state === 'found' && { step: now.step, before: sideOf(now.before), after: sideOf(now.after) }),
    ...(now.state === 'error' && { reason: unscored?.reason }),
    attempts: made.length,
    modelCalls: sum(made.map(({ agent }) => agent.calls)),
    usd: spendOf(made).paid.usd,
  };
}
