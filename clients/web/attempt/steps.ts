/** Turns a trace's events into rows that all look alike. */
import { formatNumber, formatTokens } from '../../../domain/report/text.js';
import type { EventOf, TraceEvent } from '../../../domain/trace/events.js';
import { earlyEndOf } from '../../../domain/trace/unfinished.js';
import type { Tokens } from '../../../domain/trace/usage.js';

export interface Step {
  seq: number;
  kind: 'model' | 'tool' | 'output' | 'judge' | 'try' | 'other';
  name: string;
  /** The gist, for the closed row. */
  summary: string;
  /** What the open row shows, and a search looks in. */
  parts: [title: string, text: string][];
  failed?: boolean;
  /** Of a try whose work was thrown away. */
  lost?: boolean;
  /** A fork took it from its parent. */
  kept?: boolean;
  /** The model calls before it that the agent acted on, which a fork from here keeps. */
  callsBefore: number;
  tokens?: Tokens;
  usd?: number | null;
  ms?: number;
}

export function stepsOf(events: readonly TraceEvent[]): Step[] {
  const calls = events.flatMap((event) => (event.type === 'model_call' ? event.toolCalls : []));
  const inputs = new Map(calls.map(({ id, input }) => [id, input]));
  const fresh = events.findLastIndex((event) => event.type === 'try_started' && !event.resumed);
  let made = 0;
  return events.map((event, index) => {
    const step = describe(event, inputs);
    const callsBefore = made;
    if (event.type === 'model_call' && !event.interrupted && index > fresh) made++;
    return {
      ...step,
      seq: event.seq,
      lost: index < fresh,
      kept: event.kept && !(event.type === 'tool_result' && event.replaced),
      callsBefore,
      usd: event.kept ? undefined : step.usd,
      parts: step.parts.filter(([, text]) => text !== ''),
    };
  });
}

function describe(event: TraceEvent, inputs: Map<string, unknown>): Omit<Step, 'seq' | 'callsBefore'> {
  switch (event.type) {
    case 'try_started': {
      const how = event.resumed ? 'went on from the journal' : 'started clean';
      return {
        kind: 'try',
        name: `Try ${event.try}`,
        summary: how,
        parts: [
          ['Worker', event.worker],
          ['At', event.at],
        ],
      };
    }
    case 'prompt':
      return {
        kind: 'other',
        name: `${event.replaces ? 'new ' : ''}${event.role} prompt`,
        summary: event.text,
        parts: [['Prompt', event.text]],
      };
    case 'model_call': {
      const { text, reasoning = '', toolCalls, tokens, usd, ms } = event;
      const summary = text || `calls ${toolCalls.map(({ name }) => name).join(', ') || 'nothing'}`;
      const asked = toolCalls.map(({ name, input }): [string, string] => [`Calls ${name}`, written(input)]);
      return {
        kind: 'model',
        name: 'model',
        summary,
        tokens,
        usd,
        ms,
        parts: [['Reasoning', reasoning], ['Reply', text], ...asked, ...aboutCall(event)],
        failed: earlyEndOf(event) !== undefined,
      };
    }
    case 'tool_result': {
      const input = event.input ?? inputs.get(event.callId);
      const parts: Step['parts'] = [
        ['Input', written(input)],
        [
          cutTitle(event.replaced ? 'Result, as the fork replaced it' : 'Result', event),
          event.output || '(empty)',
        ],
      ];
      return {
        kind: 'tool',
        name: event.name,
        summary: gist(input),
        failed: event.isError,
        ms: event.ms,
        parts,
      };
    }
    case 'wait':
      return {
        kind: 'other',
        name: 'wait',
        summary: event.reason,
        ms: event.ms,
        parts: [['Waited for', event.reason]],
      };
    case 'output': {
      const summary = typeof event.exitCode === 'number' ? `exit ${event.exitCode}` : event.text;
      return {
        kind: 'output',
        name: event.source,
        summary,
        failed: Boolean(event.exitCode),
        parts: [[cutTitle('Output', event), event.text || '(empty)']],
      };
    }
    case 'note':
      return { kind: 'other', name: 'note', summary: event.text, parts: [['Note', event.text]] };
    case 'finished': {
      const { reason, budget, detail = '' } = event.stop;
      const name = {
        answered: 'answer',
        budget: `${budget ?? 'its'} budget spent`,
        crashed: 'crashed',
        context_full: 'context full',
      }[reason];
      return {
        kind: 'other',
        name,
        summary: detail || event.answer,
        failed: reason !== 'answered' || event.stop.lastReply !== undefined,
        parts: [
          ['Why', detail],
          ['Answer', event.answer || '(none)'],
        ],
      };
    }
    case 'judge_call': {
      const { purpose, text, prompt, system, tokens, usd, ms } = event;
      return {
        kind: 'judge',
        name: 'judge',
        summary: purpose,
        tokens,
        usd,
        ms,
        parts: [['Reply', text], ['Prompt', prompt], ['Instructions', system], ...aboutCall(event)],
      };
    }
    case 'late_call': {
      const summary = `A call of the ${event.by} ended too late for its try to use. Its cost is counted`;
      return {
        kind: 'other',
        name: 'late reply',
        summary,
        tokens: event.tokens,
        usd: event.usd,
        parts: [['Note', summary]],
      };
    }
  }
}

function aboutCall(call: EventOf<'model_call' | 'judge_call'>): Step['parts'] {
  const ending = earlyEndOf(call);
  return [
    ['Ending', ending ? `The reply ${ending}.` : ''],
    ['Usage', call.estimated ? 'Estimated from the length of the text: the provider gave no count.' : ''],
    ['Settings sent', call.sent ? written(call.sent) : ''],
  ];
}

export function describeTokens({ input, output, cacheRead }: Tokens): string {
  return `${formatTokens(input)} tokens in${cacheRead > 0 ? ` (${formatTokens(cacheRead)} cached)` : ''}, ${formatTokens(output)} out`;
}

export function cutTitle(title: string, { cutBytes }: { cutBytes?: number }): string {
  return cutBytes ? `${title}, less ${formatNumber(cutBytes)} bytes that were cut` : title;
}

function fieldsOf(input: unknown): [name: string, text: string][] {
  const text = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
  if (typeof input !== 'object' || input === null) return [['', text(input)]];
  return Object.entries(input).map(([name, value]) => [name, text(value)]);
}

/** Strings stay unescaped, so that a command or a query reads as it was typed. */
function written(input: unknown): string {
  return fieldsOf(input)
    .map(([name, text]) => (name ? `${name}:${text.includes('\n') ? '\n' : ' '}${text}` : text))
    .join('\n');
}

function gist(input: unknown): string {
  return fieldsOf(input)
    .map(([, text]) => text)
    .join('  ');
}
