/** The charts that any kind of case has. */
import { tokenSplit } from '../effort.js';
import { formatTokens } from '../text.js';
import { type Chart, means, tallies } from './chart.js';

export const endingChart: Chart = {
  id: 'endings',
  title: 'How they ended',
  about: 'The attempts that did not pass.',
  ...tallies(
    {
      answered: ['Wrong result', 'It finished, and the grader said no'],
      budget: ['Out of budget'],
      context_full: ['Context full'],
      crashed: ['Crashed'],
      error: ['Error', "The harness's fault: in no rate"],
      unscored: ['Unscored', 'No grader could decide: in no rate'],
    },
    ({ outcome, stop }) => {
      if (outcome === 'pass') return undefined;
      return outcome === 'fail' ? (stop?.reason ?? 'answered') : outcome;
    },
  ),
};

export const tokenChart: Chart = {
  id: 'tokens',
  title: 'Token economics',
  about: 'Tokens in an average attempt.',
  ...means(
    {
      newTokens: ['New', 'Input that the model had not been sent before'],
      outputTokens: ['Output', 'What the model wrote'],
      replayedTokens: ['Replayed', 'The conversation so far, sent again with each call'],
    },
    ({ outcome, agent }, part) => (outcome === 'error' ? undefined : tokenSplit(agent)[part]),
    { format: formatTokens, first: 'highest' },
  ),
};

export const lastReplyChart: Chart = {
  id: 'last-replies',
  title: 'Last replies that were no answer',
  about: 'The failed attempts in which the model did not finish its last reply.',
  ...tallies(
    {
      length: ['Cut at the token limit', "Raise the model's maxOutputTokens"],
      'content-filter': ['Refused', "By the model, or by the provider's filter"],
      'malformed-call': ['Malformed tool call'],
      other: ['Stopped by the provider'],
    },
    ({ outcome, stop }) => (outcome === 'fail' ? stop?.lastReply : undefined),
  ),
};
