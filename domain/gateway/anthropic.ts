import { z } from 'zod';
import { content, type Dialect, hostedAmong, type Said, text, withSettings } from './dialect.js';
import type { Draft } from './draft.js';
import { readUsage } from './usage.js';

const block = z.object({
  type: z.string(),
  text,
  thinking: text,
  id: text,
  name: text,
  input: z.unknown().optional(),
  tool_use_id: text,
  content: content.catch(''),
  is_error: z.boolean().nullish(),
});

const request = z.object({
  model: z.string().optional(),
  system: content,
  messages: z.array(z.object({ role: z.string(), content: z.union([z.string(), z.array(block)]) })),
  tools: z.array(z.object({ type: text })).nullish(),
  mcp_servers: z.array(z.unknown()).nullish(),
});

const reported = z.number().nonnegative().nullish();

const usage = z.object({
  input_tokens: reported,
  output_tokens: reported,
  cache_read_input_tokens: reported,
  cache_creation_input_tokens: reported,
  cache_creation: z.object({ ephemeral_1h_input_tokens: reported }).nullish(),
  iterations: z.array(z.object({ type: text, input_tokens: reported, output_tokens: reported })).nullish(),
});

const message = z.object({
  content: z.array(block).nullish(),
  stop_reason: text,
  usage: z.unknown().optional(),
});

const event = z.object({
  type: z.string(),
  index: z.int().default(0),
  message: message.optional(),
  content_block: block.optional(),
  delta: z.object({ text, thinking: text, partial_json: text, stop_reason: text }).optional(),
  usage: z.unknown().optional(),
});

function saidOf({ role, content }: z.infer<typeof request>['messages'][number]): Said[] {
  if (role === 'assistant') return [{ role }];
  const speaker = role === 'system' ? role : 'user';
  if (typeof content === 'string') return [{ role: speaker, text: content }];
  return content.map((part) =>
    part.tool_use_id
      ? { role: 'tool', callId: part.tool_use_id, output: part.content, isError: part.is_error ?? false }
      : { role: speaker, text: part.text ?? `[${part.type}]` },
  );
}

/** A stream's counts are running totals, and may leave out those that have not changed. */
function takeUsage(draft: Draft, given: unknown): void {
  const counts = readUsage(draft, usage, given);
  if (!counts) return;
  const before = draft.tokens ?? { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const cacheRead = counts.cache_read_input_tokens || before.cacheRead;
  const cacheWrite = counts.cache_creation_input_tokens || before.cacheWrite;
  const fresh = counts.input_tokens ?? before.input - before.cacheRead - before.cacheWrite;
  const output = counts.output_tokens ?? before.output;
  draft.tokens = { input: fresh + cacheRead + cacheWrite, output, cacheRead, cacheWrite };
  draft.hourCacheWrite = counts.cache_creation?.ephemeral_1h_input_tokens ?? draft.hourCacheWrite;
  // Compacting the conversation is billed, and left out of the counts above.
  for (const step of counts.iterations?.filter(({ type }) => type === 'compaction') ?? []) {
    draft.tokens.input += step.input_tokens ?? 0;
    draft.tokens.output += step.output_tokens ?? 0;
  }
}

function takeBlock(draft: Draft, part: z.infer<typeof block>, index: number): void {
  draft.text += part.text ?? '';
  draft.reasoning += part.thinking ?? '';
  if (part.type !== 'tool_use') return;
  draft.toolCalls.set(index, { id: part.id ?? '', name: part.name ?? '', input: part.input });
}

/** Anthropic's Messages, which llama.cpp, vLLM, Ollama and LiteLLM serve too. */
export const anthropic: Dialect = {
  providers: ['anthropic', 'openai-compatible'],
  path: /^\/messages$/,
  countPath: /^\/messages\/count_tokens$/,

  read({ body }) {
    const { model, system, messages, tools, mcp_servers } = request.parse(body);
    return {
      model,
      conversation: [{ role: 'system', text: system }, ...messages.flatMap(saidOf)],
      hosted: [...hostedAmong(tools), ...(mcp_servers?.length ? ['mcp_servers'] : [])],
    };
  },

  pin: ({ path, body }, { model, temperature, maxOutputTokens }) => ({
    path,
    body: withSettings(body, { model, temperature, max_tokens: maxOutputTokens }),
  }),

  takeWhole(draft, whole) {
    const { content, stop_reason, usage } = message.parse(whole);
    for (const [index, part] of (content ?? []).entries()) takeBlock(draft, part, index);
    takeUsage(draft, usage);
    draft.ending = stop_reason ?? (content ? 'end_turn' : undefined);
  },

  takeEvent(draft, data) {
    if (data === '[DONE]') return;
    const { type, index, message, content_block, delta, usage } = event.parse(data);
    takeUsage(draft, message?.usage ?? usage);
    if (content_block) takeBlock(draft, content_block, index);
    // Thinking that is not shown has a block and no text.
    if (content_block?.type.endsWith('thinking')) draft.streamed += 1;
    draft.text += delta?.text ?? '';
    draft.reasoning += delta?.thinking ?? '';
    const call = draft.toolCalls.get(index);
    if (call && delta?.partial_json) call.json = (call.json ?? '') + delta.partial_json;
    draft.ending ??= delta?.stop_reason ?? (type === 'message_stop' ? 'end_turn' : undefined);
  },
};
