/** What would settle an inconclusive gate, what that costs, and the commands that do it. */
import { limits } from '../limits.js';
import { mean, sum } from '../statistics/descriptive.js';
import { attemptsToSettle } from '../statistics/power.js';
import type { Column, Weighed } from './comparison.js';
import type { GateRules, NextStep } from './gate-rules.js';
import { groupBy } from './group.js';
import type { Selection } from './selection.js';
import { formatUsd, plural, shellWord } from './text.js';

/** A rerun keeps the attempts that were made, and pays only for the rest. */
export function stepToSettle({ before, after, shared }: Weighed, rules: GateRules): NextStep | undefined {
  if (shared.length === 0) return undefined;
  const fewest = shared.reduce(
    (least, { baseline, candidate }) => Math.min(least, baseline.scored, candidate.scored),
    Number.POSITIVE_INFINITY,
  );
  const attempts = Math.max(attemptsToSettle(shared, rules.margin) ?? Number.POSITIVE_INFINITY, fewest + 1);
  if (attempts > limits.attempts) {
    return {
      text: 'No number of attempts is likely to settle it. Add cases, or widen the margin.',
      commands: [],
    };
  }
  const short = runsOf(before, after).filter((each) => billOf([each], attempts).moreAttempts > 0);
  const { words, ...bill } = billOf(short, attempts);
  const newId = (runId: string) => `${runId.slice(0, 90)}-more`;
  const reruns = short.map(({ run }) => {
    const raise = attempts > run.suite.attempts ? ` --attempts ${attempts}` : '';
    return `retrial rerun ${run.id} --errors${raise} --id ${newId(run.id)}`;
  });
  const names = [before, after].map(({ run: { id }, variant }) =>
    shellWord(`${short.some(({ run }) => run.id === id) ? newId(id) : id}:${variant}`),
  );
  const compare = `retrial compare ${names.join(' ')}${flagsOf(rules, after.whole.where)}`;
  return {
    text: `About ${plural(attempts, 'attempt')} per case on each side would probably settle it: ${words}.`,
    attemptsPerCase: attempts,
    ...bill,
    commands: short.some(({ run }) => run.importedFrom ?? run.fork) ? [] : [...reruns, compare],
  };
}

/** For a gate that had too little to go on. */
export function stepToFill({ before, after, comparison: { baseline, candidate } }: Weighed): NextStep {
  const short = runsOf(before, after).filter(
    ({ run }) =>
      !run.importedFrom &&
      [baseline, candidate].some(({ runId, errors, missing }) => runId === run.id && errors + missing > 0),
  );
  if (short.length === 0) {
    const text =
      baseline.unscored + candidate.unscored > 0
        ? 'Give the unscored cases tests or a judge, and then regrade.'
        : "Run the candidate on all of the baseline's cases, or keep both to some with --where.";
    return { text, commands: [] };
  }
  const { words, ...bill } = billOf(short, 1);
  const commands = short.map(({ run }) =>
    run.todo && !run.fork ? `retrial rerun ${run.id} --errors` : `retrial resume ${run.id}`,
  );
  return { text: `Make the attempts that failed or are missing: ${words}.`, ...bill, commands };
}

function runsOf(before: Column, after: Column): Selection[] {
  return before.run.id === after.run.id ? [before.whole] : [before.whole, after.whole];
}

/** What it takes to give every case and variant of these runs `attempts`, or the run's own number if that is more. */
function billOf(runs: Selection[], attempts: number) {
  const parts = runs.flatMap(({ run, results }) => {
    const wanted = Math.max(attempts, run.suite.attempts);
    const kept = groupBy(
      results.filter(({ outcome, attempt }) => outcome !== 'error' && attempt <= wanted),
      ({ variant }) => variant,
    );
    return run.suite.variants.map(({ id }) => {
      const own = kept.get(id) ?? [];
      const lacking = wanted * run.cases.length - own.length;
      const isPriced = own.every(({ agent, judge }) => agent.usd !== null && judge.usd !== null);
      const each = isPriced ? mean(own.map(({ agent, judge }) => (agent.usd ?? 0) + (judge.usd ?? 0))) : null;
      return { lacking, usd: each === null ? null : each * lacking };
    });
  });
  const usd = parts.every((part) => part.usd !== null) ? sum(parts.map((part) => part.usd ?? 0)) : null;
  const moreAttempts = sum(parts.map(({ lacking }) => lacking));
  const price = usd === null ? 'at an unknown cost' : `for about ${formatUsd(usd)}`;
  return { moreAttempts, usd, words: `${plural(moreAttempts, 'more attempt')}, ${price}` };
}

function flagsOf(rules: GateRules, where: Record<string, string> = {}): string {
  const limit = (flag: string, share: number | undefined) =>
    share === undefined ? '' : ` --${flag} ${Number((share * 100).toPrecision(10))}%`;
  const flags = [
    limit('margin', rules.margin),
    limit('max-errors', rules.maxErrors === 0.1 ? undefined : rules.maxErrors),
    limit('max-cost-increase', rules.maxCostIncrease),
    limit('max-time-increase', rules.maxTimeIncrease),
    ...Object.entries(where).map((filter) => ` --where ${shellWord(filter.join('='))}`),
  ];
  return flags.join('');
}
