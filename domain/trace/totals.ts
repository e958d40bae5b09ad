import { type EventOf, eventsOf, survivingEvents, type TraceEvent } from './events.js';
import { addUsage, noUsage, type Usage } from './usage.js';

export interface TraceTotals {
  agent: Usage;
  judge: Usage;
  toolCalls: number;
  tries: number;
  ms: number;
  waitedMs: number;
}

function usageOfCall(
  { tokens, usd, estimated }: Pick<EventOf<'late_call'>, 'tokens' | 'usd' | 'estimated'>,
  replayed = 0,
): Usage {
  return { ...tokens, calls: 1, replayed, usd, estimated: estimated ? 1 : 0 };
}

/** Spending counts every try, lost ones too, and no call that a fork kept. Time and tool calls count the work that was graded. */
export function totalsOf(trace: readonly TraceEvent[]): TraceTotals {
  const spent = { agent: noUsage, judge: noUsage };
  let conversation = 0;
  for (const event of trace) {
    if (event.type === 'try_started' && !event.resumed) conversation = 0;
    if (event.type === 'judge_call') spent.judge = addUsage(spent.judge, usageOfCall(event));
    if (event.type === 'late_call') spent[event.by] = addUsage(spent[event.by], usageOfCall(event));
    if (event.type === 'model_call') {
      const used = usageOfCall(event, Math.min(conversation, event.tokens.input));
      if (!event.kept) spent.agent = addUsage(spent.agent, used);
      conversation = event.tokens.input + event.tokens.output;
    }
  }
  const surviving = survivingEvents(trace);
  return {
    ...spent,
    toolCalls: eventsOf(surviving, 'tool_result').length,
    tries: eventsOf(trace, 'try_started').length,
    ms: surviving.findLast((event) => event.type !== 'late_call')?.clockMs ?? 0,
    waitedMs: eventsOf(trace, 'wait').reduce((sum, wait) => sum + wait.ms, 0),
  };
}
