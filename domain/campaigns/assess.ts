import { addCounts, cellsOf } from '../report/cell.js';
import { compareWithGate } from '../report/gate.js';
import { type GateRules, worstVerdict } from '../report/gate-rules.js';
import type { Selection } from '../report/selection.js';
import { formatPercent, listOf, oneLine } from '../report/text.js';
import { paidUsd } from '../runs/ledger.js';
import { lookReached, sparedAfter } from '../runs/looks.js';
import type { RunEnding } from '../runs/run.js';
import { passRate } from '../statistics/pass-rate.js';
import type { Notice } from './contract.js';
import type { Firing } from './firing.js';

type Assessment = Pick<
  Firing,
  'state' | 'reason' | 'baseline' | 'verdict' | 'usd' | 'variants' | 'stoppedEarly'
>;

/** A run with too many gaps has failed, and so never becomes a baseline. Only a finished run is compared. */
export function assess(
  current: Selection,
  ending: Pick<RunEnding, 'state' | 'reason'>,
  baseline: Selection | undefined,
  rules: GateRules,
): Assessment {
  const { run, results } = current;
  const columns = run.suite.variants.map(({ id }) => {
    const own = results.filter((result) => result.variant === id);
    return { id, own, cells: [...cellsOf(run, id, own).values()] };
  });
  const compared = ending.state === 'finished' ? baseline : undefined;
  // A run that stops early does not wait for its floor and ceiling to be decided.
  const isGated = (id: string) => run.untilDecided?.pairs.some(({ candidate }) => candidate === id) ?? true;
  const variants = columns.map(({ id, cells }) => ({
    id,
    passRate: passRate(cells),
    comparison: compared && isGated(id) ? comparisonOf(id, compared, current, rules) : undefined,
  }));
  const verdicts = variants.map(({ comparison }) => comparison?.verdict);
  const spared = ending.state === 'finished' ? sparedAfter(run, lookReached(run, results)) : 0;
  const gaps = columns.flatMap(({ id, own, cells }) => {
    const { scored, errors, unscored, missing } = addCounts(cells);
    const share = (errors + unscored + missing - spared) / (scored + errors + unscored + missing - spared);
    const first = own.find(({ outcome }) => outcome === 'error' || outcome === 'unscored');
    return share > rules.maxErrors
      ? [
          `${formatPercent(share)} of ${id}'s attempts have no score (${oneLine(first?.reason ?? 'not made', 200)})`,
        ]
      : [];
  });
  return {
    ...stateOf(ending, gaps),
    baseline: compared?.run.id,
    verdict: worstVerdict(verdicts),
    stoppedEarly: spared > 0 || undefined,
    usd: paidUsd([...results, ...(current.unfinished ?? [])]),
    variants,
  };
}

/** One variant can regress while another fails, which makes two notices. */
export function noticesOf({ state, reason = '', variants }: Firing): Notice[] {
  const worse = variants.flatMap(({ comparison }) =>
    comparison?.verdict === 'regression'
      ? [comparison.summary, comparison.reason, ...(comparison.warnings ?? [])]
      : [],
  );
  const notices: Notice[] = worse.length > 0 ? [{ event: 'regression', reason: worse.join('\n') }] : [];
  return state === 'failed' ? [...notices, { event: 'failure', reason }] : notices;
}

function stateOf(
  { state, reason }: Pick<RunEnding, 'state' | 'reason'>,
  gaps: string[],
): Pick<Firing, 'state' | 'reason'> {
  if (state !== 'finished') return { state: state === 'stopped' ? 'failed' : state, reason };
  return gaps.length > 0 ? { state: 'failed', reason: listOf(gaps, 3) } : { state };
}

function comparisonOf(
  variant: string,
  baseline: Selection,
  current: Selection,
  rules: GateRules,
): Firing['variants'][number]['comparison'] {
  if (!baseline.run.suite.variants.some(({ id }) => id === variant)) return undefined;
  const { difference, onTheseCases, summary, flipped, warnings, gate } = compareWithGate(
    { ...baseline, variant },
    { ...current, variant },
    rules,
  );
  const beyondLuck = flipped.filter((flip) => flip.beyondLuck).map((flip) => flip.case);
  const { verdict, reason, nextStep } = gate;
  return { difference, onTheseCases, summary, beyondLuck, warnings, verdict, reason, nextStep };
}
