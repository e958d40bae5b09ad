import { countsOf, groupBy } from '../../../domain/report/group.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import { wilson } from '../../../domain/statistics/estimate.js';
import { isSignificant, pairedTest } from '../../../domain/statistics/paired.js';
import { precedentEffect } from '../schema/findings.js';
import { largestGain } from './largest-gain.js';
import type { Addressable } from './schema.js';
import { findingsOf } from './triage-attempts.js';

/** Takes one variant's scored attempts. Null if it has failures, and the judge has weighed none. */
export function addressableOf(scored: AttemptResult[], planned: number): Addressable | null {
  const cards = [...groupBy(scored, (result) => result.case).values()].map(cardOf);
  const failures = cardOf(scored);
  if (scored.length === 0 || (failures.judged === 0 && failures.unjudged > 0)) return null;
  const net = pairedTest(cards.map(({ effects, attempts }) => (effects.fixed - effects.worse) / attempts));
  // Failures on one card are not independent, so the sample size is the number of cards, not of failures.
  const sample = cards.filter(({ judged }) => judged > 0).length;
  return {
    cards: cards.length,
    leftOut: 1 - scored.length / planned,
    effects: failures.effects,
    unjudged: failures.unjudged,
    share: wilson(failures.effects.fixed / failures.judged, sample),
    // A failure that the judge did not weigh may be one that threads would fix.
    atMost: largestGain(
      cards.map(({ effects, unjudged, attempts }) => (effects.fixed + unjudged) / attempts),
    ),
    harmful: isSignificant(net.pValue) && (net.difference.value ?? 0) < 0,
  };
}

function cardOf(results: AttemptResult[]) {
  const failures = results.filter(({ outcome }) => outcome === 'fail');
  const effects = failures.flatMap((result) => findingsOf(result)?.precedents?.effect ?? []);
  return {
    attempts: results.length,
    effects: countsOf(precedentEffect.options, effects),
    judged: effects.length,
    unjudged: failures.length - effects.length,
  };
}
