/** The part of an attempt's trace that a fork of it begins with. */
import { type EventOf, eventsOf, survivingEvents, type TraceEvent } from '../trace/events.js';
import type { Start } from './fork.js';

/** The replies that the agent acted on. `--at` counts these. */
export function callsOf(trace: readonly TraceEvent[]): EventOf<'model_call'>[] {
  return eventsOf(survivingEvents(trace), 'model_call');
}

/** What the agent had been told and had done when it was about to make the call after the first `at`. */
export function keptEvents(
  trace: readonly TraceEvent[],
  { at, toolResult, newModel }: Pick<Start, 'at' | 'toolResult' | 'newModel'>,
): TraceEvent[] {
  const end = callsOf(trace)[at]?.seq ?? Number.POSITIVE_INFINITY;
  const events = survivingEvents(trace).filter(
    ({ type, seq }) => seq < end && ['prompt', 'model_call', 'tool_result'].includes(type),
  );
  const last = events.findLastIndex(({ type }) => type === 'tool_result');
  return (newModel ? forAnyModel(events) : events).map((event, seq) => {
    const kept = { ...event, seq, try: 0, kept: true };
    if (kept.type !== 'tool_result' || seq !== last || toolResult === undefined) return kept;
    return {
      ...kept,
      output: toolResult,
      isError: false,
      cutBytes: undefined,
      seen: undefined,
      replaced: true,
    };
  });
}

interface Part {
  type: string;
  text?: string;
  toolName?: string;
  input?: unknown;
}

/**
 * Drops what only the model that wrote a reply can read: its reasoning, which is signed or encrypted, and the
 * provider's own ids. Tool calls get new ids of nine letters and digits, the only form that every provider takes.
 */
function forAnyModel(events: TraceEvent[]): TraceEvent[] {
  let count = 0;
  let unanswered: string[] = [];
  return events.map((event) => {
    if (event.type === 'tool_result') return { ...event, callId: unanswered.shift() ?? event.callId };
    if (event.type !== 'model_call') return event;
    const toolCalls = event.toolCalls.map((call) => ({
      ...call,
      id: `call${String(++count).padStart(5, '0')}`,
    }));
    unanswered = toolCalls.map(({ id }) => id);
    const parts = (event.message as { content?: Part[] } | undefined)?.content ?? [];
    const content = [
      ...parts.filter(({ type, text }) => type === 'text' && text).map(({ type, text }) => ({ type, text })),
      ...parts
        .filter(({ type }) => type === 'tool-call')
        .map(({ type, toolName, input }, index) => ({
          type,
          toolCallId: unanswered[index],
          toolName,
          input,
        })),
    ];
    return { ...event, toolCalls, message: { role: 'assistant', content } };
  });
}
