import { z } from 'zod';
import { count, type Dialect, type Said, text, withSettings } from './dialect.js';
import type { Draft } from './draft.js';
import { readUsage } from './usage.js';

const fields = z.record(z.string(), z.unknown());

const part = z.object({
  text,
  thought: z.boolean().nullish(),
  functionCall: z.object({ id: text, name: z.string(), args: fields.nullish() }).nullish(),
  functionResponse: z.object({ id: text, name: z.string(), response: fields.nullish() }).nullish(),
});

/** Wherever Google's APIs take a list, they take its only element too. */
const listOf = <T extends z.ZodType>(item: T) => z.preprocess((value) => [value ?? []].flat(), z.array(item));

const turn = z.object({ role: text, parts: listOf(part) });

const request = z.object({
  systemInstruction: turn.nullish(),
  system_instruction: turn.nullish(),
  contents: listOf(turn).refine((turns) => turns.length > 0, 'expected at least one turn'),
  tools: listOf(fields),
  generationConfig: fields.nullish(),
  generation_config: fields.nullish(),
});

const reply = z.object({
  candidates: listOf(z.object({ index: count, content: turn.nullish(), finishReason: text })),
  usageMetadata: z.unknown().optional(),
});

const counts = z.object({
  promptTokenCount: count,
  cachedContentTokenCount: count,
  candidatesTokenCount: count,
  thoughtsTokenCount: count,
});

export const modelInPath = /^\/models\/(.+):(?=\w+$)/;

function saidOf({ role, parts }: z.infer<typeof turn>): Said[] {
  if (role === 'model') return [{ role: 'assistant' }];
  return parts.map(({ text, functionResponse }): Said => {
    if (!functionResponse) return { role: 'user', text: text ?? '[data]' };
    const { id, name, response } = functionResponse;
    const result = response?.output ?? response?.error ?? response?.content ?? response ?? '';
    const output = typeof result === 'string' ? result : JSON.stringify(result);
    return { role: 'tool', callId: id ?? undefined, name, output, isError: Boolean(response?.error) };
  });
}

function take(draft: Draft, chunk: unknown): void {
  const { candidates, usageMetadata } = reply.parse(chunk);
  const usage = readUsage(draft, counts, usageMetadata);
  const candidate = candidates.find(({ index }) => index === 0);
  for (const { text, thought, functionCall: call } of candidate?.content?.parts ?? []) {
    draft[thought ? 'reasoning' : 'text'] += text ?? '';
    if (call)
      draft.toolCalls.set(draft.toolCalls.size, { id: call.id ?? '', name: call.name, input: call.args });
  }
  draft.ending ??= candidate?.finishReason ?? undefined;
  if (!usage?.promptTokenCount) return;
  draft.tokens = {
    input: usage.promptTokenCount,
    output: usage.candidatesTokenCount + usage.thoughtsTokenCount,
    cacheRead: usage.cachedContentTokenCount,
    cacheWrite: 0,
  };
}

/** Google's Gemini API. */
export const gemini: Dialect = {
  providers: ['google'],
  path: /^\/models\/.+:(generateContent|streamGenerateContent)$/,
  countPath: /^\/models\/.+:countTokens$/,

  read({ path, body }) {
    const { systemInstruction, system_instruction, contents, tools } = request.parse(body);
    const system = (systemInstruction ?? system_instruction)?.parts.map(({ text }) => text).join('\n') ?? '';
    return {
      model: modelInPath.exec(path)?.[1],
      conversation: [{ role: 'system', text: system }, ...contents.flatMap(saidOf)],
      hosted: tools.flatMap(Object.keys).filter((kind) => !/^function_?declarations$/i.test(kind)),
    };
  },

  pin({ path, body }, { model, temperature, maxOutputTokens }) {
    const pinned = path.replace(modelInPath, () => `/${model.includes('/') ? model : `models/${model}`}:`);
    if (temperature === undefined && maxOutputTokens === undefined) return { path: pinned, body };
    const { generation_config, generationConfig = generation_config, ...rest } = body;
    const config = withSettings(fields.parse(generationConfig ?? {}), { temperature, maxOutputTokens });
    return { path: pinned, body: { ...rest, generationConfig: config } };
  },

  // Without `alt=sse`, a stream's chunks come as one JSON list.
  takeWhole(draft, whole) {
    for (const chunk of [whole].flat()) take(draft, chunk);
    if (!Array.isArray(whole) && (draft.text || draft.toolCalls.size > 0)) draft.ending ??= 'STOP';
  },

  takeEvent: take,
};
