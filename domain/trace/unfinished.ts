import type { Stop } from './events.js';

interface Unfinished {
  cause: NonNullable<Stop['lastReply']>;
  /** Completes "The reply ...". */
  what: string;
  /** What the model is told to do about it. */
  advice: string;
}

const causes: Unfinished[] = [
  {
    cause: 'length',
    what: 'was cut at the token limit',
    advice: 'Go on, and keep each reply shorter.',
  },
  {
    cause: 'content-filter',
    what: "was refused, or stopped by the provider's filter",
    advice: 'Go on with the task in another way, if you can.',
  },
  {
    cause: 'malformed-call',
    what: 'ended in a malformed tool call',
    advice: 'Make the call again, with valid arguments.',
  },
  {
    cause: 'other',
    what: 'was stopped early by the provider',
    advice: 'Go on with the task.',
  },
];

/** The finish reasons that make a reply no final answer. */
export const unfinishedReplies: ReadonlyMap<string | undefined, Unfinished> = new Map(
  causes.map((each) => [each.cause, each]),
);

/** Why a reply that calls no tool is still no answer, if it is not. */
export function whyUnfinished(reply?: {
  finishReason?: string;
  toolCalls: unknown[];
}): Unfinished | undefined {
  return reply?.toolCalls.length === 0 ? unfinishedReplies.get(reply.finishReason) : undefined;
}

/** For a trace's reader: how a call ended, where that was not as the model meant it to. */
export function earlyEndOf(call: {
  finishReason?: string;
  interrupted?: boolean;
  unanswered?: boolean;
}): string | undefined {
  if (call.unanswered) return 'had not come when the call was given up, so its cost is a guess';
  return call.interrupted ? 'broke off, and was not used' : unfinishedReplies.get(call.finishReason)?.what;
}
