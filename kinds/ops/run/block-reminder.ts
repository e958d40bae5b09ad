import { eventsOf, type TraceEvent } from '../../../domain/trace/events.js';

const reminder = 'Your reply had no block. Write <command> to run something, or <final> to finish.';

/** Small models often think aloud for a turn. A second reply in a row with no block is taken as the answer. */
export function blockReminder(events: readonly TraceEvent[]): string | undefined {
  const [last, before] = eventsOf(events, 'model_call').toReversed();
  const wasReminded = before?.toolCalls.length === 0;
  return !last || wasReminded || last.text.includes('<final>') ? undefined : reminder;
}
