import { z } from 'zod';
import { content, count, type Dialect, hostedAmong, type Said, text, withSettings } from './dialect.js';
import type { Draft } from './draft.js';

const streamOptions = z.looseObject({ include_usage: z.boolean().nullish() }).nullish();

const request = z.object({
  model: z.string().optional(),
  messages: z.array(z.object({ role: z.string(), content, tool_call_id: text })),
  tools: z.array(z.object({ type: text })).nullish(),
  stream_options: streamOptions,
});

const toolCall = z.object({
  index: z.int().nullish(),
  id: text,
  function: z.object({ name: text, arguments: text }).nullish(),
  custom: z.object({ name: text, input: text }).nullish(),
});

const message = z.object({
  content,
  reasoning: text,
  reasoning_content: text,
  tool_calls: z.array(toolCall).nullish(),
});

const reply = z.object({
  choices: z
    .array(
      z.object({ index: count, message: message.nullish(), delta: message.nullish(), finish_reason: text }),
    )
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
});

function saidOf({ role, content, tool_call_id }: z.infer<typeof request>['messages'][number]): Said {
  if (role === 'assistant') return { role };
  if (role === 'tool') return { role, callId: tool_call_id ?? undefined, output: content };
  return { role: role === 'system' || role === 'developer' ? 'system' : 'user', text: content };
}

function takeToolCall({ toolCalls }: Draft, piece: z.infer<typeof toolCall>): void {
  // Whole replies, and some servers' streams, give no index: there a name begins a call.
  const name = piece.function?.name ?? piece.custom?.name;
  const index = piece.index ?? toolCalls.size - (name ? 0 : 1);
  const call = toolCalls.get(index);
  toolCalls.set(index, {
    id: call?.id || (piece.id ?? ''),
    name: call?.name || (name ?? ''),
    json: (call?.json ?? '') + (piece.function?.arguments ?? piece.custom?.input ?? ''),
  });
}

function take(draft: Draft, chunk: unknown): void {
  const { choices, usage } = reply.parse(chunk);
  const choice = choices?.find(({ index }) => index === 0);
  const said = choice?.delta ?? choice?.message;
  draft.text += said?.content ?? '';
  draft.reasoning += said?.reasoning_content ?? said?.reasoning ?? '';
  for (const piece of said?.tool_calls ?? []) takeToolCall(draft, piece);
  if (choice?.finish_reason) draft.ending = choice.finish_reason;
  if (!usage) return;
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
  draft.tokens = { input: usage.prompt_tokens, output: usage.completion_tokens, cacheRead, cacheWrite: 0 };
}

/** OpenAI's Chat Completions. */
export const chat: Dialect = {
  providers: ['openai', 'openai-compatible'],
  path: /^\/chat\/completions$/,

  read({ body }) {
    const { model, messages, tools } = request.parse(body);
    const hosted = [...hostedAmong(tools), ...(body.web_search_options ? ['web_search_options'] : [])];
    return { model, conversation: messages.map(saidOf), hosted };
  },

  pin({ path, body }, { provider, model, temperature, maxOutputTokens }) {
    // OpenAI's reasoning models refuse the older name, and many other servers know only that one.
    const newName = 'max_completion_tokens' in body || (provider === 'openai' && !('max_tokens' in body));
    const settings = {
      model,
      temperature,
      [newName ? 'max_completion_tokens' : 'max_tokens']: maxOutputTokens,
      stream_options: body.stream
        ? { ...streamOptions.parse(body.stream_options), include_usage: true }
        : undefined,
    };
    // Routers read `models` and `fallbacks` as other models to try.
    const { models: _models, fallbacks: _fallbacks, ...own } = body;
    return { path, body: withSettings(own, settings) };
  },

  takeWhole(draft, whole) {
    take(draft, whole);
    if (reply.parse(whole).choices?.length) draft.ending ??= 'stop';
  },

  takeEvent(draft, event) {
    if (event === '[DONE]') draft.ending ??= 'stop';
    else take(draft, event);
  },

  // The chunk that carries the usage has no choices, which breaks a reader that does not expect it.
  isOurs(event, { body }) {
    if (streamOptions.parse(body.stream_options)?.include_usage) return false;
    const chunk = reply.safeParse(event).data;
    return Boolean(chunk?.usage && !chunk.choices?.length);
  },
};
