import {
  APICallError,
  type JSONObject,
  type JSONSchema7,
  type LanguageModelV3Content,
  type LanguageModelV3Message,
} from '@ai-sdk/provider';
import type { Env } from '../../domain/env.js';
import { messageOf } from '../../domain/problems.js';
import type { Model } from '../../domain/suite/model.js';
import type { NewEvent } from '../../domain/trace/events.js';
import { connectModel } from './language-model.js';
import { priceOf } from './prices.js';
import { ProviderError } from './provider-error.js';

export type Message = LanguageModelV3Message;
export type Reply = Omit<Extract<NewEvent, { type: 'model_call' }>, 'type'>;

export interface ChatRequest {
  messages: Message[];
  tools?: { name: string; description: string; inputSchema: object }[];
  /** Whether later calls will repeat these messages, so that caching them pays. */
  continues?: boolean;
}

/** One call to a model, with no retry. It throws ProviderError. */
export type Chat = (request: ChatRequest, signal: AbortSignal) => Promise<Reply>;

export async function openChat(model: Model, env: Env): Promise<Chat> {
  const { languageModel, namespace, options } = await connectModel(model, env);
  return async ({ messages, tools = [], continues }, abortSignal) => {
    const started = performance.now();
    const call = async () =>
      languageModel.doGenerate({
        prompt: continues ? withCacheMarks(messages) : messages,
        tools: tools.length
          ? tools.map((tool) => ({ type: 'function', ...tool, inputSchema: tool.inputSchema as JSONSchema7 }))
          : undefined,
        temperature: model.temperature,
        maxOutputTokens: model.maxOutputTokens,
        providerOptions: { [namespace]: { ...options, ...(model.providerOptions as JSONObject) } },
        abortSignal,
      });
    const { content, usage, finishReason } = await call().catch((error: unknown) => {
      throw asProviderError(error);
    });
    const tokens = {
      input: usage.inputTokens.total ?? 0,
      output: usage.outputTokens.total ?? 0,
      cacheRead: usage.inputTokens.cacheRead ?? 0,
      cacheWrite: usage.inputTokens.cacheWrite ?? 0,
    };
    return {
      model: model.model,
      ...readContent(content),
      finishReason: finishReason.unified,
      tokens,
      usd: usage.inputTokens.total === undefined ? null : priceOf(model, tokens),
      ms: Math.round(performance.now() - started),
    };
  };
}

/** Anthropic caches only up to a mark. The others cache a repeated prefix by themselves, and ignore these. */
function withCacheMarks(messages: Message[]): Message[] {
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return messages.map((message, index) =>
    index === 0 || index === messages.length - 1 ? { ...message, providerOptions } : message,
  );
}

function readContent(
  content: LanguageModelV3Content[],
): Pick<Reply, 'text' | 'reasoning' | 'toolCalls' | 'message'> {
  const textOf = (type: 'text' | 'reasoning') =>
    content.map((part) => (part.type === type ? part.text : '')).join('');
  const parts = content.flatMap((part): object[] => {
    const providerOptions = part.providerMetadata;
    if (part.type === 'text' || part.type === 'reasoning')
      return [{ type: part.type, text: part.text, providerOptions }];
    if (part.type !== 'tool-call') return [];
    const { type, toolCallId, toolName } = part;
    // Providers refuse a history whose tool input is not an object, even one that their model wrote.
    return [{ type, toolCallId, toolName, input: parseInput(part.input) ?? {}, providerOptions }];
  });
  return {
    text: textOf('text'),
    reasoning: textOf('reasoning') || undefined,
    toolCalls: content
      .filter((part) => part.type === 'tool-call')
      .map((call) => ({
        id: call.toolCallId,
        name: call.toolName,
        input: parseInput(call.input) ?? call.input,
      })),
    message: { role: 'assistant', content: parts },
  };
}

function parseInput(json: string): object | undefined {
  try {
    const input = JSON.parse(json.trim() || '{}');
    return input?.constructor === Object ? input : undefined;
  } catch {
    return undefined;
  }
}

export function asProviderError(error: unknown): ProviderError {
  if (!APICallError.isInstance(error)) return new ProviderError(messageOf(error));
  const failed = (error.statusCode ?? 0) >= 400;
  const said = (failed && error.responseBody?.replace(/\s+/g, ' ').trim()) || error.message;
  return new ProviderError(said, failed ? error.statusCode : undefined, error.responseHeaders);
}
