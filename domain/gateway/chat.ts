import { z } from 'zod';
import {
  content,
  count,
  type Dialect,
  hostedAmong,
  type Json,
  type Said,
  text,
  withSettings,
} from './dialect.js';
import { type Draft, type Echo, parsedOrText } from './draft.js';
import { takeOpenAiUsage } from './usage.js';

const streamOptions = z.looseObject({ include_usage: z.boolean().nullish() }).nullish();

const request = z.object({
  model: z.string().optional(),
  messages: z.array(z.object({ role: z.string(), content, tool_call_id: text })),
  tools: z.array(z.object({ type: text })).nullish(),
  stream_options: streamOptions,
});

const toolCall = z.looseObject({
  index: z.int().nullish(),
  id: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
  custom: z.object({ name: text, input: text }).nullish(),
});

const message = z.looseObject({
  content,
  refusal: text,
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
  usage: z.unknown().optional(),
});

/**
 * Fields that a server adds to a reply and needs back with it, such as signed reasoning: OpenRouter's,
 * LiteLLM's, DeepSeek's and Gemini's.
 */
const echoed = ['reasoning_details', 'thinking_blocks', 'reasoning_content', 'extra_content'];

function echoOf(said: z.infer<typeof message>): Echo | undefined {
  const pick = (from: Json, names: string[]) =>
    Object.fromEntries(names.filter((name) => from[name]).map((name) => [name, from[name]]));
  const ofMessage = pick(said, echoed);
  const ofCalls = (said.tool_calls ?? []).map((call) =>
    pick(call, ['extra_content', 'provider_specific_fields']),
  );
  return [ofMessage, ...ofCalls].some((fields) => Object.keys(fields).length > 0)
    ? { ofMessage, ofCalls }
    : undefined;
}

/** The request, with each echo put back in its place. `echoes` has an item for each assistant message. */
export function withEchoes(body: Json, echoes: (Echo | undefined)[]): Json {
  if (!echoes.some(Boolean)) return body;
  let turn = 0;
  const messages = (body.messages as Json[]).map((said) => {
    const echo = said.role === 'assistant' && echoes[turn++];
    if (!echo) return said;
    const calls = (said.tool_calls as Json[] | undefined)?.map((call, at) => ({
      ...call,
      ...echo.ofCalls[at],
    }));
    return { ...said, ...echo.ofMessage, tool_calls: calls };
  });
  return { ...body, messages };
}

function saidOf({ role, content, tool_call_id }: z.infer<typeof request>['messages'][number]): Said {
  if (role === 'assistant') return { role };
  if (role === 'tool') return { role, callId: tool_call_id ?? undefined, output: content };
  return { role: role === 'system' || role === 'developer' ? 'system' : 'user', text: content };
}

/** Returns the call's position in the reply. Some servers give no index, and some give every call index 0. */
function takeToolCall(
  { toolCalls, slots }: Draft,
  piece: z.infer<typeof toolCall>,
  isWhole: boolean,
): number {
  const name = piece.function?.name ?? piece.custom?.name;
  const given = piece.function?.arguments ?? piece.custom?.input ?? '';
  // llama.cpp has sent arguments as an object.
  const json = typeof given === 'string' ? given : JSON.stringify(given);
  const index = piece.index ?? undefined;
  const open = toolCalls.get(slots.get(index) ?? -1);
  const isAnother = () =>
    piece.id && open?.id && piece.id !== open.id
      ? true
      : json.startsWith('{') && typeof parsedOrText(open?.json ?? '') === 'object';
  const call = isWhole || (name && isAnother()) ? undefined : open;
  const position = (call && slots.get(index)) ?? toolCalls.size;
  slots.set(index, position);
  toolCalls.set(position, {
    id: call?.id || (piece.id ?? ''),
    name: call?.name || (name ?? ''),
    json: (call?.json ?? '') + json,
  });
  return position;
}

/** Returns the chunk with its calls' indexes put right, where any was wrong. */
function take(draft: Draft, chunk: unknown): unknown {
  const { choices, usage } = reply.parse(chunk);
  const at = choices?.findIndex(({ index }) => index === 0) ?? -1;
  const choice = choices?.[at];
  const said = choice?.delta ?? choice?.message;
  draft.text += (said?.content ?? '') + (said?.refusal ?? '');
  draft.reasoning += said?.reasoning_content ?? said?.reasoning ?? '';
  if (said?.refusal) draft.refused = true;
  if (choice?.finish_reason) draft.ending = choice.finish_reason;
  takeOpenAiUsage(draft, usage);
  const pieces = said?.tool_calls ?? [];
  const positions = pieces.map((piece) => takeToolCall(draft, piece, !choice?.delta));
  if (!choice?.delta || positions.every((position, nth) => position === pieces[nth]?.index)) return undefined;
  const mended = structuredClone(chunk) as { choices: { delta: { tool_calls: Json[] } }[] };
  for (const [nth, piece] of (mended.choices[at]?.delta.tool_calls ?? []).entries())
    piece.index = positions[nth];
  return mended;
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
    const newName =
      'max_completion_tokens' in body || (provider !== 'openai-compatible' && !('max_tokens' in body));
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
    const [choice] = reply.parse(whole).choices ?? [];
    if (!choice?.message) return;
    draft.ending ??= 'stop';
    draft.echo = echoOf(choice.message);
  },

  takeEvent(draft, event) {
    if (event !== '[DONE]') return take(draft, event);
    draft.ending ??= 'stop';
    return undefined;
  },

  // The chunk that carries the usage has no choices, which breaks a reader that does not expect it.
  isOurs(event, { body }) {
    if (streamOptions.parse(body.stream_options)?.include_usage) return false;
    const chunk = reply.safeParse(event).data;
    return Boolean(chunk?.usage && !chunk.choices?.length);
  },
};
