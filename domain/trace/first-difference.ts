import type { TraceEvent } from './events.js';
import { gistOf } from './gist.js';
import { survivingEvents } from './select-events.js';

/**
 * The first event of `own` that differs from its counterpart in `other`. Only what the agents were told, said and
 * saw is compared, in the tries that counted. Undefined where they agree for as far as both go.
 */
export function firstDifference(
  own: readonly TraceEvent[],
  other: readonly TraceEvent[],
): TraceEvent | undefined {
  const theirs = conversationOf(other);
  return conversationOf(own)
    .slice(0, theirs.length)
    .find((event, at) => contentOf(event) !== contentOf(theirs[at]));
}

function conversationOf(trace: readonly TraceEvent[]): TraceEvent[] {
  return survivingEvents(trace).filter(({ type }) =>
    ['prompt', 'model_call', 'tool_result', 'finished'].includes(type),
  );
}

/** An event without what differs between any two attempts: ids, times and token counts. */
function contentOf(event: TraceEvent | undefined): string {
  switch (event?.type) {
    case 'prompt':
      return JSON.stringify([event.role, event.text]);
    case 'model_call':
      return JSON.stringify([
        event.type,
        event.text,
        event.toolCalls.map(({ name, input }) => [name, input]),
      ]);
    case 'tool_result':
      return JSON.stringify([event.type, event.name, event.input, gistOf(event)]);
    case 'finished':
      return JSON.stringify([event.type, event.answer, event.stop.reason]);
    default:
      return '';
  }
}
