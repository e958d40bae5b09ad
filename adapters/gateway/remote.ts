import { chat } from '../../domain/gateway/chat.js';
import type { Json } from '../../domain/gateway/dialect.js';
import type { Connection } from '../models/connection.js';
import { ModelCall, type Reply } from '../models/model-call.js';

export interface RemoteRequest {
  system: string;
  task: string;
  /** The query string of the agent's address. */
  search: string;
  /** The chat messages that have followed the task. */
  since?: Json[];
  tools?: { name: string; description: string; inputSchema: object }[];
}

/** Puts a task to a remote agent as a chat completion. It throws ProviderError. */
export async function askRemote(
  connection: Connection,
  { system, task, search, since = [], tools = [] }: RemoteRequest,
  signal: AbortSignal,
): Promise<Reply> {
  const messages = [
    ...(system ? [{ role: 'system', content: system }] : []),
    { role: 'user', content: task },
  ];
  const functions = tools.map(({ inputSchema: parameters, ...named }) => ({
    type: 'function',
    function: { ...named, parameters },
  }));
  const body = {
    model: connection.model.model,
    messages: [...messages, ...since],
    ...(tools.length > 0 && { tools: functions }),
  };
  const call = new ModelCall(connection, chat, { path: '/chat/completions', search, body });
  await call.read({ signal });
  // Nothing is known of the models behind it, nor so of their prices.
  return { ...call.reply(), usd: null };
}
