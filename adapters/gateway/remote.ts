import type { RemoteOptions } from '../../domain/agents/outside.js';
import { completionsUrl } from '../../domain/agents/remote.js';
import { chat } from '../../domain/gateway/chat.js';
import type { Json } from '../../domain/gateway/dialect.js';
import { type Draft, emptyDraft } from '../../domain/gateway/draft.js';
import { ProviderError } from '../models/provider-error.js';
import { asProviderError, headersFor, post } from './upstream.js';

export interface RemoteRequest {
  system: string;
  task: string;
  /** The chat messages that have followed the task. */
  since?: Json[];
  tools?: { name: string; description: string; inputSchema: object }[];
}

/** Puts a task to a remote agent as a chat completion. It throws ProviderError. */
export async function askRemote(
  { url, target, insecureTls }: RemoteOptions,
  key: string | undefined,
  { system, task, since = [], tools = [] }: RemoteRequest,
  signal: AbortSignal,
): Promise<Draft> {
  const messages = [
    ...(system ? [{ role: 'system', content: system }] : []),
    { role: 'user', content: task },
  ];
  const functions = tools.map(({ inputSchema: parameters, ...named }) => ({
    type: 'function',
    function: { ...named, parameters },
  }));
  const body = {
    model: target,
    messages: [...messages, ...since],
    ...(tools.length > 0 && { tools: functions }),
  };
  const headers = headersFor('openai-compatible', key);
  const reply = await post({ url: completionsUrl(url), headers, body, signal, insecureTls });
  const draft = emptyDraft();
  try {
    const text = await reply.body.text();
    chat.takeWhole(draft, JSON.parse(text));
    if (draft.ending === undefined) throw new ProviderError(`the reply holds no message: ${text}`);
  } catch (error) {
    throw asProviderError(error);
  }
  return draft;
}
