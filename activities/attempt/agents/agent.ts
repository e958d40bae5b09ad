import type { Case } from '../../../domain/kinds.js';
import { eventsOf, type Stop, stepEvents, type TraceEvent } from '../../../domain/trace/events.js';
import { whyUnfinished } from '../../../domain/trace/unfinished.js';
import type { AgentEnding, AttemptContext } from '../../context.js';
import type { Environment } from '../environment.js';
import type { Meter } from '../meter.js';

export interface AgentContext<C extends Case = Case> extends AttemptContext {
  readonly testCase: C;
  readonly environment: Environment;
  /** The environment's prompts with the variant's replacements, instructions and skills. Already journalled. */
  readonly prompt: { system: string; task: string };
  readonly meter: Meter;
}

export interface Agent<C extends Case = Case> {
  /** Resolves however the agent itself ends. It throws only for the harness's faults. */
  run(context: AgentContext<C>): Promise<AgentEnding>;
}

/** The stop, naming the cause where the model's last reply was no answer. */
export function withLastReply(stop: Stop, trace: readonly TraceEvent[]): Stop {
  const unfinished = whyUnfinished(eventsOf(stepEvents(trace), 'model_call').at(-1));
  if (!unfinished) return stop;
  const detail = [stop.detail, `the model's last reply ${unfinished.what}`].filter(Boolean).join('; ');
  return { ...stop, lastReply: unfinished.cause, detail };
}
