/** Apart from the events' schema, so that the browser, which has no zod, can use them. */
import type { EventOf, TraceEvent } from './events.js';

export function eventsOf<T extends TraceEvent['type']>(trace: readonly TraceEvent[], type: T): EventOf<T>[] {
  return trace.filter((event): event is EventOf<T> => event.type === type);
}

/** The events behind the attempt's result: those since the last try that started clean, less interrupted calls. */
export function survivingEvents(trace: readonly TraceEvent[]): TraceEvent[] {
  const start = trace.findLastIndex((event) => event.type === 'try_started' && !event.resumed);
  return trace.slice(Math.max(start, 0)).filter((event) => !('interrupted' in event && event.interrupted));
}

/** The system prompt or the task: the first prompt of that role, unless a fork has replaced it. */
export function promptInForce(
  events: readonly TraceEvent[],
  role: EventOf<'prompt'>['role'],
): EventOf<'prompt'> | undefined {
  const prompts = eventsOf(events, 'prompt').filter((prompt) => prompt.role === role);
  return prompts.findLast(({ replaces }) => replaces) ?? prompts[0];
}

/** The surviving events of the agent's present conversation. They are all of them, unless the case has several steps. */
export function stepEvents(trace: readonly TraceEvent[]): TraceEvent[] {
  const events = survivingEvents(trace);
  return events.slice(events.findLastIndex((event) => event.type === 'note' && event.beginsStep) + 1);
}
