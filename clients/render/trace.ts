import { callsOf } from '../../domain/forks/kept-events.js';
import { formatMs, formatNumber, formatUsd, oneLine, plural, printable } from '../../domain/report/text.js';
import type { EventOf, TraceEvent } from '../../domain/trace/events.js';
import { earlyEndOf } from '../../domain/trace/unfinished.js';
import type { Tokens } from '../../domain/trace/usage.js';
import type { Trace } from '../sdk/trace.js';

const shortened = { lines: 40, lineLength: 500 };

/** Headings start their lines and all else is indented, so no text of an agent's can pass for a step. */
export function traceText(trace: Trace, { full = false } = {}): string {
  const { runId, variant, attempt, events, result } = trace;
  const steps = events.map((event) => {
    const [heading, ...bodies] = describe(event, trace);
    const lines = bodies.flatMap((body) => (body ? linesOf(body, full) : []));
    return [
      oneLine(`#${event.seq} [${formatMs(event.clockMs)}] ${event.kept ? '(kept) ' : ''}${heading}`),
      ...lines.map((line) => line && `    ${line}`),
    ];
  });
  const ending = result
    ? `${result.outcome}: ${result.reason} (${plural(result.agent.calls, 'model call')}, ${bill({ tokens: result.agent, usd: result.agent.usd })})`
    : 'No result yet';
  const title = `${variant} on ${trace.case}, attempt ${attempt}, in run ${runId}`;
  const scores = Object.entries(result?.scores ?? {}).map(([name, value]) =>
    oneLine(`score ${name}: ${value}`),
  );
  return [[oneLine(title)], ...steps, [oneLine(ending), ...scores]]
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function describe(
  event: TraceEvent,
  { left, events }: Trace,
): [heading: string, ...bodies: (string | undefined)[]] {
  switch (event.type) {
    case 'try_started':
      return [`Try ${event.try} on ${event.worker}${event.resumed ? ', going on from the journal' : ''}`];
    case 'prompt':
      return [
        `${event.role === 'system' ? 'System prompt' : 'Prompt'}${event.replaces ? ', in place of the first' : ''}`,
        event.text,
      ];
    case 'model_call':
      return [
        `Model ${event.model}${event.askedAs ? ` as ${event.askedAs}` : ''}: ${event.kept ? 'not paid for again' : bill(event)}, ${formatMs(event.ms)}${forkPoint(event, events)}`,
        ...aboutCall(event, events),
        event.reasoning && `(reasoning) ${event.reasoning}`,
        event.text,
        ...event.toolCalls.map(({ name, input }) => `-> ${name} ${JSON.stringify(input)}`),
      ];
    case 'tool_result':
      return [
        `Tool ${event.name}${event.isError ? ' failed' : ''}: ${formatMs(event.ms)}${cut(event)}${event.replaced ? ', its output replaced by the fork' : ''}`,
        event.output,
      ];
    case 'wait':
      return [`Waited ${formatMs(event.ms)}, off the agent's clock`, event.reason];
    case 'output':
      return [
        `Output of ${event.source}${event.exitCode ? `, exit status ${event.exitCode}` : ''}${cut(event)}`,
        event.text,
      ];
    case 'note':
      return ['Note', event.text];
    case 'finished':
      return [
        `Finished: ${event.stop.detail ?? event.stop.reason}`,
        event.answer,
        ...Object.entries(left).map(([name, text]) => text && `${name}:\n${text}`),
      ];
    case 'judge_call':
      return [
        `Judge ${event.model}, on ${event.purpose}: ${bill(event)}, ${formatMs(event.ms)}`,
        ...aboutCall(event, events),
        event.text,
      ];
    case 'late_call':
      return [`A reply to the ${event.by} that came too late to be used: ${bill(event)}`];
  }
}

/** The number that `fork --at` knows a call by. */
function forkPoint(call: EventOf<'model_call'>, events: TraceEvent[]): string {
  const place = callsOf(events).indexOf(call);
  return place < 0 ? '' : ` (call ${place + 1})`;
}

/** A call's settings are shown where they differ from those of the call before it. */
function aboutCall(call: EventOf<'model_call' | 'judge_call'>, events: TraceEvent[]): (string | undefined)[] {
  const before = events.findLast(
    (event): event is typeof call => event.type === call.type && event.seq < call.seq,
  );
  const [sent, ending] = [JSON.stringify(call.sent), earlyEndOf(call)];
  return [
    sent && sent !== JSON.stringify(before?.sent) ? `(sent) ${sent}` : undefined,
    ending && `(the reply ${ending})`,
  ];
}

function bill({
  tokens,
  usd,
  estimated,
}: {
  tokens: Tokens;
  usd: number | null;
  estimated?: unknown;
}): string {
  const cached = tokens.cacheRead > 0 ? ` (${formatNumber(tokens.cacheRead)} cached)` : '';
  const price = usd === null ? 'price unknown' : formatUsd(usd);
  return `${formatNumber(tokens.input)} tokens in${cached}, ${formatNumber(tokens.output)} out, ${price}${estimated ? ' (estimated)' : ''}`;
}

function cut({ cutBytes }: { cutBytes?: number }): string {
  return cutBytes ? `, ${plural(cutBytes, 'byte')} cut` : '';
}

function linesOf(text: string, full: boolean): string[] {
  const lines = printable(text).trimEnd().split('\n');
  if (full) return lines;
  const shown = lines
    .slice(0, shortened.lines)
    .map((line) => (line.length > shortened.lineLength ? `${line.slice(0, shortened.lineLength)}…` : line));
  const rest = lines.length - shown.length;
  return rest > 0 ? [...shown, `… ${plural(rest, 'more line')} (--full shows all)`] : shown;
}
