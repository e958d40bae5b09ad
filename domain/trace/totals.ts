import { type EventOf, eventsOf, survivingEvents, type TraceEvent } from './events.js';
import { addUsage, noUsage, type Usage } from './usage.js';

export interface TraceTotals {
  agent: Usage;
  /** The agent's usage by the names of its variant's `models`, where it has several. */
  byModel?: Record<string, Usage>;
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

/** Whether two events bill one call, as a `late_call` and a write that the store took late can. */
export function isSameCall(a: TraceEvent, b: TraceEvent): boolean {
  return (
    'tokens' in a &&
    'tokens' in b &&
    a.seq === b.seq &&
    a.at === b.at &&
    JSON.stringify(a.tokens) === JSON.stringify(b.tokens)
  );
}

/** Spending counts every try, lost ones too, and no call that a fork kept. Time and tool calls count the work that was graded. */
export function totalsOf(trace: readonly TraceEvent[]): TraceTotals {
  const spent = { agent: noUsage, judge: noUsage };
  const byModel = new Map<string, Usage>();
  const bill = (askedAs: string | undefined, usage: Usage) => {
    spent.agent = addUsage(spent.agent, usage);
    if (askedAs !== undefined) byModel.set(askedAs, addUsage(byModel.get(askedAs) ?? noUsage, usage));
  };
  // Each model has a conversation of its own to be sent again.
  const conversations = new Map<string | undefined, number>();
  for (const event of trace) {
    if (event.type === 'late_call' && trace.find((other) => isSameCall(other, event)) !== event) continue;
    if (event.type === 'try_started' && !event.resumed) conversations.clear();
    if (event.type === 'judge_call' || (event.type === 'late_call' && event.by === 'judge')) {
      spent.judge = addUsage(spent.judge, usageOfCall(event));
    } else if (event.type === 'late_call') bill(event.askedAs, usageOfCall(event));
    else if (event.type === 'model_call') {
      const { askedAs, tokens } = event;
      if (!event.kept)
        bill(askedAs, usageOfCall(event, Math.min(conversations.get(askedAs) ?? 0, tokens.input)));
      conversations.set(askedAs, tokens.input + tokens.output);
    }
  }
  const surviving = survivingEvents(trace);
  return {
    ...spent,
    ...(byModel.size > 0 && { byModel: Object.fromEntries(byModel) }),
    toolCalls: eventsOf(surviving, 'tool_result').length,
    tries: eventsOf(trace, 'try_started').length,
    ms: surviving.findLast((event) => event.type !== 'late_call')?.clockMs ?? 0,
    waitedMs: eventsOf(trace, 'wait').reduce((sum, wait) => sum + wait.ms, 0),
  };
}
