/** What the dashboard calls each finding, and what it means. */
import type { FailureCause, FunnelStep, PatchFlag, Rubric } from '../../../kinds/patch/schema/findings.js';
import type { FailureTag, PrecedentEffect } from '../../../kinds/triage/schema/findings.js';

export type Terms<Key extends string> = Record<Key, [title: string, about?: string]>;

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

export const causeTerms: Terms<FailureCause> = {
  retrieval: ['Retrieval', 'Read none of the right code'],
  scope: ['Scope', 'Changed some of the right places, and stopped'],
  reasoning: ['Reasoning', 'Reached the right code, and got it wrong'],
};

export const funnelTerms: Terms<FunnelStep> = {
  unseen: ['Never seen'],
  surfaced: ['Surfaced', 'In a search or a listing, but not read'],
  read: ['Read', 'But left as it was'],
  changed: ['Changed'],
  untraced: ['Not changed', 'And there is no trace to say more'],
};

export const dimensionTerms: Terms<keyof Rubric> = {
  files: ['Files'],
  location: ['Location'],
  mechanism: ['Mechanism'],
  tests: ['Tests'],
  completeness: ['Completeness'],
};

export const flagTerms: Terms<PatchFlag> = {
  new_abstraction: ['New abstraction', 'Where the reference adds none'],
  tests_added_not_updated: ['Tests added, not updated'],
  skipped_search: ['Skipped search', 'Had an index, and started elsewhere'],
};
