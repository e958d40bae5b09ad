/** What the dashboard calls each finding, and what it means. */
import type { Terms } from '../../../domain/report/charts/chart.js';
import type { FailureTag, PrecedentEffect } from '../schema/findings.js';

export const tagTerms: Terms<FailureTag> = {
  over_claim: ['over_claim', 'Claimed more than its evidence shows'],
  under_claim: ['under_claim', 'Had the evidence, and said unknown'],
  wrong_table: ['wrong_table', 'Never reached the evidence'],
  wrong_verdict: ['wrong_verdict', 'Had the evidence, and misread it'],
  no_ground: ['no_ground', 'No verdict, or one that cites nothing'],
  format: ['format', 'Right verdict in the wrong shape'],
};

export const effectTerms: Terms<PrecedentEffect> = {
  fixed: ['Fixed it'],
  nothing: ['Nothing'],
  worse: ['Made it worse'],
};
