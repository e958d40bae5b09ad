import { z } from 'zod';
import { count, type ReplyFormat, text } from './dialect.js';
import type { Draft } from './draft.js';
import { readUsage } from './usage.js';

const block = z.object({
  text,
  reasoningContent: z.object({ reasoningText: z.object({ text }).nullish() }).nullish(),
  toolUse: z.object({ toolUseId: z.string(), name: z.string(), input: z.unknown() }).nullish(),
});

const reply = z.object({
  output: z.object({ message: z.object({ content: z.array(block) }).nullish() }),
  stopReason: z.string(),
  usage: z.unknown().optional(),
});

const usage = z.object({
  inputTokens: count,
  outputTokens: count,
  cacheReadInputTokens: count,
  cacheWriteInputTokens: count,
});

function take(draft: Draft, whole: unknown): void {
  const { output, stopReason, usage: reported } = reply.parse(whole);
  for (const [index, { text, reasoningContent, toolUse }] of (output.message?.content ?? []).entries()) {
    draft.text += text ?? '';
    draft.reasoning += reasoningContent?.reasoningText?.text ?? '';
    if (toolUse)
      draft.toolCalls.set(index, { id: toolUse.toolUseId, name: toolUse.name, input: toolUse.input });
  }
  draft.ending = stopReason;
  const counts = readUsage(draft, usage, reported);
  if (!counts) return;
  const { cacheReadInputTokens: cacheRead, cacheWriteInputTokens: cacheWrite } = counts;
  const input = counts.inputTokens + cacheRead + cacheWrite;
  draft.tokens = { input, output: counts.outputTokens, cacheRead, cacheWrite };
}

/** Bedrock's Converse, which only the built-in agent and judges speak. They never ask for a stream. */
export const converse: ReplyFormat = { takeWhole: take, takeEvent: take };
