import type { RemoteOptions } from '../../domain/agents/outside.js';
import { completionsUrl } from '../../domain/agents/remote.js';
import { chat } from '../../domain/gateway/chat.js';
import { type Draft, emptyDraft } from '../../domain/gateway/draft.js';
import { ProviderError } from '../models/provider-error.js';
import { asProviderError, headersFor, post } from './upstream.js';

/** Gives a remote agent its task as one chat completion. It throws ProviderError. */
export async function askRemote(
  { url, target, insecureTls }: RemoteOptions,
  key: string | undefined,
  prompt: { system: string; task: string },
  signal: AbortSignal,
): Promise<Draft> {
  const system = prompt.system ? [{ role: 'system', content: prompt.system }] : [];
  const body = { model: target, messages: [...system, { role: 'user', content: prompt.task }] };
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
