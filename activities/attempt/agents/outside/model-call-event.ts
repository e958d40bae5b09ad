import { priceOf } from '../../../../adapters/models/prices.js';
import { type Draft, finishReasonOf } from '../../../../domain/gateway/draft.js';
import type { Model } from '../../../../domain/suite/model.js';
import type { NewEvent, ToolCall } from '../../../../domain/trace/events.js';

/** A reply as `loop` would have recorded it. `model` is a bare name where nothing is known of its price. */
export function modelCallEvent(
  model: Model | string,
  draft: Draft,
  toolCalls: ToolCall[],
  started: number,
): NewEvent {
  const { text, reasoning, tokens } = draft;
  return {
    type: 'model_call',
    model: typeof model === 'string' ? model : model.model,
    text,
    reasoning: reasoning || undefined,
    toolCalls,
    finishReason: finishReasonOf(draft),
    tokens: tokens ?? { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    usd: tokens && typeof model !== 'string' ? priceOf(model, tokens) : null,
    ms: Math.round(performance.now() - started),
  };
}
