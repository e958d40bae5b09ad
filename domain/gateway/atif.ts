/** The Agent Trajectory Interchange Format, v1.8: https://github.com/harbor-framework/atif */
import { type AttemptRef, attemptName } from '../orchestration/attempt-ref.js';
import type { AttemptResult } from '../runs/result.js';
import { isMapping } from '../suite/field-path.js';
import { type EventOf, eventsOf, survivingEvents, type ToolCall, type TraceEvent } from '../trace/events.js';
import { totalsOf } from '../trace/totals.js';
import type { Json } from './dialect.js';

interface Step extends Json {
  source: 'system' | 'user' | 'agent';
  message: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Json }[];
  observation?: { results: Json[] };
}

export interface TrajectoryAgent {
  name: string;
  version: string;
  model: string | undefined;
  /** Whether each `model_call` is one inference. A remote agent's hides an unknown number. */
  observed: boolean;
}

/** The try that was graded, or undefined where the agent was never prompted: the format needs a step. */
export function trajectoryOf(
  ref: AttemptRef,
  agent: TrajectoryAgent,
  trace: readonly TraceEvent[],
  result: AttemptResult,
): Json | undefined {
  const events = survivingEvents(trace);
  const steps = stepsOf(events, agent.observed);
  if (steps.length === 0) return undefined;
  const { input, output, cacheRead, usd } = totalsOf(events.filter(({ type }) => type !== 'late_call')).agent;
  const id = `${ref.runId}/${attemptName(ref)}`;
  const { outcome, reason, stop, tries } = result;
  return {
    schema_version: 'ATIF-v1.8',
    session_id: id,
    trajectory_id: id,
    agent: { name: agent.name, version: agent.version, model_name: agent.model },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    notes:
      eventsOf(events, 'note')
        .map(({ text }) => text)
        .join('\n') || undefined,
    final_metrics: {
      total_prompt_tokens: input,
      total_completion_tokens: output,
      total_cached_tokens: cacheRead,
      total_cost_usd: usd ?? undefined,
      total_steps: steps.length,
    },
    extra: { retrial: { ...ref, outcome, reason, stop, tries, usageOfAllTries: result.agent } },
  };
}

function stepsOf(events: TraceEvent[], observed: boolean): Step[] {
  const steps: Step[] = [];
  for (const event of events) {
    const timestamp = event.at;
    if (event.type === 'prompt') steps.push({ timestamp, source: event.role, message: event.text });
    if (event.type === 'model_call') steps.push(replyStep(event, observed));
    if (event.type === 'tool_result') observe(steps, event);
    if (event.type !== 'finished') continue;
    const lastWords = steps.findLast(({ source }) => source === 'agent')?.message ?? '';
    if (!lastWords.includes(event.answer)) steps.push({ timestamp, source: 'agent', message: event.answer });
  }
  return steps;
}

function replyStep(call: EventOf<'model_call'>, observed: boolean): Step {
  const { input, output, cacheRead, cacheWrite } = call.tokens;
  return {
    timestamp: call.at,
    source: 'agent',
    model_name: call.model,
    message: call.text,
    reasoning_content: call.reasoning || undefined,
    tool_calls: call.toolCalls.length > 0 ? call.toolCalls.map(toolCallOf) : undefined,
    // The attempt that a fork kept the call from has its bill.
    is_copied_context: call.kept,
    metrics: call.kept
      ? undefined
      : {
          prompt_tokens: input,
          completion_tokens: output,
          cached_tokens: cacheRead,
          cost_usd: call.usd ?? undefined,
          extra: cacheWrite > 0 ? { cache_creation_input_tokens: cacheWrite } : undefined,
        },
    llm_call_count: observed ? 1 : undefined,
  };
}

/** A result goes with the step that asked for it. One that no model asked for gets a step of its own. */
function observe(steps: Step[], result: EventOf<'tool_result'>): void {
  const { at: timestamp, callId: id, name, input, output, isError } = result;
  let step = steps.findLast(({ tool_calls }) => tool_calls?.some((call) => call.tool_call_id === id));
  if (!step) {
    step = {
      timestamp,
      source: 'agent',
      message: '',
      tool_calls: [toolCallOf({ id, name, input })],
      llm_call_count: 0,
    };
    steps.push(step);
  }
  step.observation ??= { results: [] };
  step.observation.results.push({
    source_call_id: id,
    content: output,
    extra: isError ? { is_error: true } : undefined,
  });
}

/** Arguments must be an object, and a free-form tool's or a garbled call's are text. */
function toolCallOf({ id, name, input }: ToolCall): NonNullable<Step['tool_calls']>[number] {
  return { tool_call_id: id, function_name: name, arguments: isMapping(input) ? input : { input } };
}
