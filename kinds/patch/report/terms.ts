/** What the dashboard calls each finding, and what it means. */
import type { Terms } from '../../../domain/report/charts/chart.js';
import type { FailureCause, FunnelStep, PatchFlag, Rubric } from '../schema/findings.js';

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
