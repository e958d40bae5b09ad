/** What the dashboard calls each tag, and what it means. */
import type { Terms } from '../../../domain/report/charts/chart.js';
import type { TaskFindings } from '../schema/case.js';

export const tagTerms: Terms<NonNullable<TaskFindings['failure']>> = {
  wrong_answer: ['wrong_answer', 'It finished, and a check was not met'],
  unfinished: ['unfinished', 'It ran out of budget or context, or crashed'],
  format: ['format', 'The right answer in the wrong shape'],
  bad_check: ['bad_check', 'The check is at fault, and not the agent'],
};
