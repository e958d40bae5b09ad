import { z } from 'zod';
import { content, type Dialect, hostedAmong, type Said, text, withSettings } from './dialect.js';
import type { Draft } from './draft.js';
import { takeOpenAiUsage } from './usage.js';

const tools = z.array(z.object({ type: text })).nullish();

const inputItem = z.object({
  type: text,
  role: text,
  content,
  call_id: text,
  output: z.unknown().optional(),
  tools,
});

const request = z.object({
  model: z.string().optional(),
  instructions: content,
  input: z.union([z.string(), z.array(inputItem)]),
  tools,
});

const outputItem = z.looseObject({
  type: z.string(),
  content,
  summary: content,
  call_id: text,
  name: text,
  namespace: text,
});

const response = z.object({
  status: text,
  incomplete_details: z.object({ reason: text }).nullish(),
  output: z.array(outputItem).nullish(),
  usage: z.unknown().optional(),
});

const event = z.looseObject({ type: text });

function saidOf(item: z.infer<typeof inputItem>): Said {
  if (item.type?.endsWith('_output')) {
    const output = content.safeParse(item.output).data ?? JSON.stringify(item.output);
    return { role: 'tool', callId: item.call_id ?? undefined, output };
  }
  if (item.role === 'system' || item.role === 'developer') return { role: 'system', text: item.content };
  return item.role === 'user' ? { role: 'user', text: item.content } : { role: 'assistant' };
}

function takeItem(draft: Draft, item: z.infer<typeof outputItem>): void {
  if (item.type === 'message') draft.text += item.content;
  if (item.type === 'reasoning') draft.reasoning += item.content || item.summary;
  if (!item.call_id) return;
  // Tools outside any namespace may be given the default one.
  const namespace = item.namespace === 'functions' ? undefined : item.namespace;
  const name = [namespace, item.name ?? item.type.replace(/_call$/, '')].filter(Boolean).join('__');
  const input =
    typeof item.arguments === 'string'
      ? { json: item.arguments }
      : { input: item.arguments ?? item.input ?? item.action ?? item.operation };
  draft.toolCalls.set(draft.toolCalls.size, { id: item.call_id, name, ...input });
}

function takeWhole(draft: Draft, whole: unknown): void {
  const { status, incomplete_details, output, usage } = response.parse(whole);
  const parts = z.object({ output: z.array(z.object({ content: tools.catch([]) })) }).safeParse(whole)
    .data?.output;
  draft.refused = parts?.some(({ content }) => content?.some(({ type }) => type === 'refusal'));
  // A stream's last event repeats its items, unless the client asked it not to.
  if (!draft.text && !draft.reasoning && draft.toolCalls.size === 0) {
    for (const item of output ?? []) takeItem(draft, item);
  }
  if (status !== 'failed') draft.streamed = 0;
  draft.ending =
    incomplete_details?.reason ?? (output || status === 'incomplete' ? (status ?? 'completed') : undefined);
  takeOpenAiUsage(draft, usage);
}

/** OpenAI's Responses. */
export const responses: Dialect = {
  providers: ['openai', 'openai-compatible'],
  path: /^\/responses$/,
  countPath: /^\/responses\/input_tokens$/,

  read({ body }) {
    const { model, instructions, input, tools } = request.parse(body);
    const items = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
    const offered = [tools, ...items.map((item) => ('tools' in item ? item.tools : []))];
    return {
      model,
      conversation: [{ role: 'system', text: instructions }, ...items.map(saidOf)],
      hosted: [...offered.flatMap(hostedAmong), ...(body.background ? ['background'] : [])],
    };
  },

  pin: ({ path, body }, { model, temperature, maxOutputTokens }) => ({
    path,
    body: withSettings(body, { model, temperature, max_output_tokens: maxOutputTokens }),
  }),

  takeWhole,

  takeEvent(draft, data) {
    const { type, item, response, delta } = event.safeParse(data).data ?? {};
    // An item is read once it is done. Until then only the length of its pieces is kept.
    if (type === 'response.output_item.added') draft.streamed += 1;
    if (typeof delta === 'string') draft.streamed += delta.length;
    if (type === 'response.output_item.done') {
      takeItem(draft, outputItem.parse(item));
      draft.streamed = 1;
    }
    if (!/^response\.(completed|incomplete|failed)$/.test(type ?? '')) return;
    takeWhole(draft, response);
    draft.ending ??= 'completed';
  },
};
