import { z } from 'zod';
import type { Tokens } from '../trace/usage.js';
import { count, type Json } from './dialect.js';
import { type Draft, lengthOf } from './draft.js';

/** About right for English and for code. */
const bytesPerToken = 4;

/** Usage that makes no sense is no reason to lose the reply that came with it: the draft keeps its words. */
export function readUsage<T>(draft: Draft, schema: z.ZodType<T>, usage: unknown): T | undefined {
  if (usage === undefined || usage === null) return undefined;
  const { data } = schema.safeParse(usage);
  if (!data) draft.badUsage = JSON.stringify(usage).slice(0, 300);
  return data;
}

const inputDetails = z
  .object({ cached_tokens: count, cache_write_tokens: count, cache_creation_tokens: count })
  .nullish();
const outputDetails = z.object({ reasoning_tokens: count }).nullish();

/** OpenAI's two APIs, and the fields that LiteLLM, OpenRouter, DeepSeek, Moonshot and SGLang add to them. */
const openAiUsage = z.object({
  prompt_tokens: count,
  input_tokens: count,
  completion_tokens: count,
  output_tokens: count,
  total_tokens: count,
  prompt_tokens_details: inputDetails,
  input_tokens_details: inputDetails,
  completion_tokens_details: outputDetails,
  output_tokens_details: outputDetails,
  reasoning_tokens: count,
  cached_tokens: count,
  prompt_cache_hit_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});

export function takeOpenAiUsage(draft: Draft, reported: unknown): void {
  const usage = readUsage(draft, openAiUsage, reported);
  if (!usage) return;
  const prompt = usage.prompt_tokens || usage.input_tokens;
  const completion = usage.completion_tokens || usage.output_tokens;
  if (prompt + completion === 0) return;
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const reasoning =
    (usage.completion_tokens_details ?? usage.output_tokens_details)?.reasoning_tokens ||
    usage.reasoning_tokens;
  const cacheRead =
    details?.cached_tokens ||
    usage.cache_read_input_tokens ||
    usage.prompt_cache_hit_tokens ||
    usage.cached_tokens;
  const cacheWrite =
    details?.cache_write_tokens || details?.cache_creation_tokens || usage.cache_creation_input_tokens;

  // Some servers count cached tokens apart from the prompt, and some count reasoning apart from the
  // completion. That shows as a part which is larger than its whole, or in what is left of the total.
  const rest = Math.max(usage.total_tokens - prompt - completion, 0);
  const cached = cacheRead + cacheWrite;
  let input = prompt;
  if (cacheRead > prompt || (rest === cached && rest !== reasoning)) input += cached;
  else if (cached > prompt) input += cacheWrite;
  const hidden = Math.max(rest - (input - prompt), 0) || (reasoning > completion ? reasoning : 0);
  draft.tokens = { input, output: completion + hidden, cacheRead, cacheWrite };
}

/** The provider's counts, with an estimate from the length of the text for any that it did not give. */
export function tokensOf(draft: Draft, request: Json): { tokens: Tokens; estimated: boolean } {
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = draft.tokens ?? {};
  const length = lengthOf(draft);
  // A stream's count of its output is final only at its end.
  const lacksOutput = draft.ending === undefined ? output <= 1 : output === 0 && (length > 0 || input === 0);
  const estimate = (bytes: number) => Math.max(Math.ceil(bytes / bytesPerToken), 1);
  const written = Math.max(length, Buffer.byteLength(draft.text + draft.reasoning));
  return {
    tokens: {
      input: input || estimate(Buffer.byteLength(JSON.stringify(request))),
      output: lacksOutput ? estimate(written) : output,
      cacheRead,
      cacheWrite,
    },
    estimated: input === 0 || lacksOutput,
  };
}
