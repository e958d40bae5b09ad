import { jsonOf } from '../../../../domain/json.js';
import { oneLine } from '../../../../domain/report/text.js';
import type { Grade } from '../../../../domain/runs/result.js';
import { type Scores, scores } from '../../../../domain/runs/scores.js';
import { isMapping } from '../../../../domain/suite/field-path.js';
import { type HarborTask, passes, type StepResult } from '../../schema/harbor.js';

const decimal = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The rewards in a verifier's file. Text says what is wrong with it. */
export function parseRewards(name: string, text: string): Scores | string {
  if (!text.trim()) return `an empty ${name}`;
  const written =
    name === 'reward.json' ? jsonOf(text) : { reward: decimal.test(text.trim()) ? Number(text) : text };
  // Python's True is a number, so Harbor takes it for 1.
  const entries = Object.entries(isMapping(written) ? written : {}).map(([key, value]) => [
    key,
    typeof value === 'boolean' ? Number(value) : value,
  ]);
  const rewards = entries.length > 0 && scores.safeParse(Object.fromEntries(entries)).data;
  const wanted = name === 'reward.json' ? 'finite numbers by name' : 'a finite number';
  return rewards || `a ${name} that does not hold ${wanted}: ${oneLine(text, 100)}`;
}

/** As in Harbor, the mean is over the steps that were verified, and a name that a step lacks counts as 0 there. */
export function gradeHarbor({ strategy, steps: planned }: HarborTask, steps: StepResult[]): Grade {
  const counted = strategy === 'final' ? steps.slice(-1) : steps;
  const names = new Set(counted.flatMap(({ rewards }) => Object.keys(rewards)));
  const meanOf = (name: string) =>
    counted.reduce((sum, { rewards }) => sum + (rewards[name] ?? 0), 0) / counted.length;
  const rewards = Object.fromEntries([...names].map((name) => [name, meanOf(name)]));
  const shown = Object.entries(rewards).map(([name, reward]) => `${name} ${Number(reward.toPrecision(6))}`);
  const reached = steps.length < planned.length ? ` after ${steps.length} of ${planned.length} steps` : '';
  return {
    outcome: names.size > 0 && passes(rewards) ? 'pass' : 'fail',
    reason: oneLine([shown.join(', ') + reached, steps.at(-1)?.remark].filter(Boolean).join(': '), 400),
    scores: rewards,
    findings: { kind: 'task', checks: [], steps },
  };
}
