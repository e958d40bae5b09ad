import type { TraceEvent } from '../trace/events.js';

/** A try as k8s-ai-bench's log.txt has it: all that the scripts and the agent printed, in order. */
export function logOf(events: readonly TraceEvent[]): string {
  return events
    .map(printedBy)
    .map((text) => (text === '' || text.endsWith('\n') ? text : `${text}\n`))
    .join('');
}

function printedBy(event: TraceEvent): string {
  if (event.type === 'output' || event.type === 'model_call') return event.text;
  return event.type === 'tool_result' ? event.output : '';
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n');
}
