/** Whether to build retrieval. A measurement outranks the judge, whose opinion alone never says build. */

import { sentenceOf } from '../../../domain/report/pair.js';
import { formatEstimate, formatPercent, formatPoints, plural } from '../../../domain/report/text.js';
import { fewestDiffering, isSignificant } from '../../../domain/statistics/paired.js';
import { tolerance } from '../../../domain/statistics/sign-flip.js';
import { type FailureTag, failureTag } from '../schema/findings.js';
import { defaultWorthwhile } from '../schema/settings.js';
import type { Addressable, Decision, Measurement, VariantTriage } from './schema.js';

type Ruling = Pick<Decision, 'answer' | 'reasons'>;

/** Attempts seldom go missing at random, so past this share what is left may mislead. */
const mostLeftOut = 0.1;

const howToMeasure =
  'To measure it, run a variant twice over: as it is, and with "triage: { precedents: true }".';

const nothingRetrieved: Ruling = {
  answer: 'not_enough_evidence',
  reasons: ['No past thread was retrieved for any card. The threads must reach back to before the reports.'],
};

const remedies: Record<FailureTag, string> = {
  over_claim: 'a give-up rule and required citations',
  under_claim: 'a less timid give-up rule',
  wrong_table: 'table hints',
  wrong_verdict: 'clearer definitions of the verdicts',
  no_ground: 'required citations, or a larger budget',
  format: 'a firmer instruction on the shape of the answer',
};

export function decide(
  variants: VariantTriage[],
  measurements: Measurement[],
  threads: { worthwhile: number } | undefined,
  foundNone: boolean,
): Decision {
  const worthwhile = threads?.worthwhile ?? defaultWorthwhile;
  const judged = variants.flatMap(({ id, addressable }) => (addressable ? [{ id, ...addressable }] : []));
  const basis = measurements.length > 0 ? 'measured' : judged.length > 0 ? 'judged' : 'none';
  const rulings = foundNone
    ? [nothingRetrieved]
    : basis === 'measured'
      ? measurements.map((measurement) => byMeasurement(measurement, worthwhile))
      : judged.map((opinion) => byOpinion(opinion.id, opinion, worthwhile));
  const answers = new Set(rulings.map(({ answer }) => answer));
  const isRuledOut = answers.size === 1 && answers.has('dont_build');
  const answer = answers.has('build') ? 'build' : isRuledOut ? 'dont_build' : 'not_enough_evidence';
  const reasons = [
    !threads && 'The suite names no past threads. Add "threads: { path: ... }" to weigh retrieval.',
    threads &&
      basis === 'none' &&
      'No failure was weighed against past threads, which takes a judge and dated cards.',
    ...rulings.flatMap((ruling) => ruling.reasons),
    ...judged.map(opinionOf),
    threads && basis !== 'measured' && !isRuledOut && howToMeasure,
    answer !== 'build' && commonestFailure(variants),
  ];
  return { answer, basis, worthwhile, reasons: reasons.filter((reason) => typeof reason === 'string') };
}

function tooLittle(name: string, cards: number, leftOut: number): Ruling | undefined {
  const why =
    cards < fewestDiffering
      ? `${name} rests on ${plural(cards, 'card')}, and fewer than six can settle nothing.`
      : leftOut > mostLeftOut && `${name} has no score for ${formatPercent(leftOut)} of its attempts.`;
  return why ? { answer: 'not_enough_evidence', reasons: [why] } : undefined;
}

function byMeasurement(measurement: Measurement, worthwhile: number): Ruling {
  const { baseline, candidate, cases, leftOut, difference, pValue, fixed, broken, overClaims } = measurement;
  const facts = [
    `With past threads, ${plural(fixed, 'attempt was', 'attempts were')} fixed and ${broken} broken. ` +
      `Over-claims went from ${overClaims.baseline} to ${overClaims.candidate}.`,
    sentenceOf(measurement, pValue, baseline, candidate),
  ];
  const gain = isSignificant(pValue) ? (difference.value ?? 0) : 0;
  const pays = `That is at least the ${formatPoints(worthwhile)} points that would pay for retrieval.`;
  const { answer, reasons }: Ruling =
    tooLittle(`The measurement of ${candidate}`, cases, leftOut) ??
    (gain >= worthwhile - tolerance
      ? { answer: 'build', reasons: [pays] }
      : gain < 0
        ? { answer: 'dont_build', reasons: [] }
        : byCeiling(candidate, measurement.atMost, worthwhile));
  return { answer, reasons: [...facts, ...reasons] };
}

function byOpinion(id: string, { cards, leftOut, harmful, atMost }: Addressable, worthwhile: number): Ruling {
  const harm = `The judge expects past threads to harm ${id} on significantly more cards than they help.`;
  return (
    tooLittle(`The judge's opinion of ${id}`, cards, leftOut) ??
    (harmful ? { answer: 'dont_build', reasons: [harm] } : byCeiling(id, atMost, worthwhile))
  );
}

function byCeiling(id: string, atMost: number | null, worthwhile: number): Ruling {
  const needed = `${formatPoints(worthwhile)} would pay for retrieval`;
  const gain = `${formatPoints(atMost)} points`;
  return atMost !== null && atMost < worthwhile
    ? { answer: 'dont_build', reasons: [`The gain for ${id} is at most ${gain}, where ${needed}.`] }
    : {
        answer: 'not_enough_evidence',
        reasons: [`The gain for ${id} could be up to ${gain}, and ${needed}.`],
      };
}

function opinionOf({ id, effects, share }: Addressable & { id: string }): string {
  const judged = plural(effects.fixed + effects.nothing + effects.worse, 'failure');
  if (share.value === null) return `${id} has no failure for past threads to fix.`;
  return `Of ${judged} of ${id}, the judge expects past threads to fix ${formatEstimate(share)} and worsen ${effects.worse}.`;
}

/** Where the effort would go instead, for the first variant that fails at all. */
function commonestFailure(variants: VariantTriage[]): string | undefined {
  const variant = variants.find(({ failed }) => failed > 0);
  if (!variant) return undefined;
  const { id, failures, failed } = variant;
  const tag = failureTag.options.reduce((most, each) => (failures[each] > failures[most] ? each : most));
  return `${id} fails most often by ${tag} (${failures[tag]} of ${failed}), which calls for ${remedies[tag]}.`;
}
