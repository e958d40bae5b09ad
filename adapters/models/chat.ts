import type {
  JSONObject,
  JSONSchema7,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3Message,
  SharedV3Warning,
} from '@ai-sdk/provider';
import type { Env } from '../../domain/env.js';
import { withEchoes } from '../../domain/gateway/chat.js';
import type { Echo } from '../../domain/gateway/draft.js';
import { responses } from '../../domain/gateway/responses.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import type { Model } from '../../domain/suite/model.js';
import { Connection, type Outgoing } from './connection.js';
import { generate, type SdkModel, sdkModel } from './language-model.js';
import { ModelCall, type Note, type Reply } from './model-call.js';
import { ProviderError } from './provider-error.js';

export type Message = LanguageModelV3Message & { echo?: Echo | undefined };

export interface ChatRequest {
  messages: Message[];
  tools?: { name: string; description: string; inputSchema: object }[];
  /** Whether later calls will repeat these messages, so that caching them pays. */
  continues?: boolean;
}

export interface ChatOptions {
  signal: AbortSignal;
  timeoutMs: number;
  /** Journals a call that broke off or was given up, which may be billed all the same. */
  onInterrupted(reply: Reply): Promise<unknown>;
}

/** One call to a model, with no retry. It throws ProviderError. */
export type Chat = (request: ChatRequest, options: ChatOptions) => Promise<{ reply: Reply; notes: Note[] }>;

export async function openChat(model: Model, env: Env): Promise<Chat> {
  const connection = new Connection(model, env);
  // Loads the provider's package now, so that doing so takes none of the agent's time.
  const sdk = await sdkModel(model);
  return async (request, { onInterrupted, ...reading }) => {
    const echoes = request.messages.filter(({ role }) => role === 'assistant').map(({ echo }) => echo);
    let call: ModelCall | undefined;
    let read: Promise<string> | undefined;
    const send = (outgoing: Outgoing) => {
      call = new ModelCall(connection, sdk.format, { ...outgoing, body: withEchoes(outgoing.body, echoes) });
      read = call.read(reading);
      return read;
    };
    const [written] = await Promise.allSettled([generate(sdk, callOptions(model, sdk, request), send)]);
    const result = written.status === 'fulfilled' ? written.value : undefined;
    if (!call) {
      const why = messageOf(written.status === 'rejected' && written.reason);
      throw new Fault('permanent', `No request to ${model.model} could be made: ${why}`);
    }
    try {
      await read;
    } catch (error) {
      if (!(error instanceof ProviderError && error.meaning === 'malformed_call')) {
        if (call.mayBeBilled) await onInterrupted(call.reply());
        throw error;
      }
    }
    const reply = call.reply();
    // The SDK keeps signatures and ids, but refuses some replies of servers that are only nearly compatible.
    const { parts, ...said } = readContent(result?.content ?? contentOf(reply));
    return {
      reply: { ...reply, ...said, message: { role: 'assistant', content: parts, echo: call.draft.echo } },
      notes: [...(result?.warnings ?? []).map((warning) => noteOf(model, warning)), ...call.notes()],
    };
  };
}

export function callOptions(
  model: Model,
  { format, namespace, options }: SdkModel,
  { messages, tools = [], continues }: ChatRequest,
): LanguageModelV3CallOptions {
  const functions = tools.map(({ inputSchema, ...named }) => ({
    type: 'function' as const,
    ...named,
    inputSchema: inputSchema as JSONSchema7,
    // The Responses API is strict unless told not to be, and then makes the model fill optional arguments.
    ...(format === responses && { strict: false }),
  }));
  return {
    prompt: continues ? withCacheMarks(messages, model) : messages,
    tools: functions.length > 0 ? functions : undefined,
    temperature: model.temperature,
    maxOutputTokens: model.maxOutputTokens,
    providerOptions: { [namespace]: { ...options, ...(model.providerOptions as JSONObject) } },
  };
}

/** Claude caches only up to a mark. The others cache a repeated prefix by themselves, and ignore these. */
function withCacheMarks(messages: Message[], { model }: Model): Message[] {
  // Bedrock refuses a mark for a model that cannot cache, as most of Claude 3 cannot.
  const cachesAtBedrock = /claude-(?!3-(?!7|5-haiku)|v2|instant)/.test(model);
  const providerOptions = {
    anthropic: { cacheControl: { type: 'ephemeral' } },
    ...(cachesAtBedrock && { bedrock: { cachePoint: { type: 'default' } } }),
  };
  return messages.map((message, index) =>
    index === 0 || index === messages.length - 1 ? { ...message, providerOptions } : message,
  );
}

/** The SDK warns where it drops a setting, or chooses one for a model that it does not know. */
function noteOf({ model }: Model, warning: SharedV3Warning): Note {
  const said =
    warning.type === 'other'
      ? warning.message
      : `${warning.feature}: ${warning.details ?? 'it was not sent'}`;
  return { type: 'note', text: `A setting of ${model} is not as the suite has it. ${said}`, caveat: true };
}

function contentOf({ text, toolCalls }: Reply): LanguageModelV3Content[] {
  const calls = toolCalls.map(({ id, name, input }, index) => ({
    type: 'tool-call' as const,
    toolCallId: id || `call_${index}`,
    toolName: name,
    input: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  return text ? [{ type: 'text', text }, ...calls] : calls;
}

function readContent(
  content: LanguageModelV3Content[],
): Pick<Reply, 'text' | 'toolCalls'> & { parts: object[] } {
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
    parts,
    text: content.map((part) => (part.type === 'text' ? part.text : '')).join(''),
    toolCalls: content
      .filter((part) => part.type === 'tool-call')
      .map((call) => ({
        id: call.toolCallId,
        name: call.toolName,
        input: parseInput(call.input) ?? call.input,
      })),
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
