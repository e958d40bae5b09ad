import type { Message } from '../../../../adapters/models/chat.js';
import { eventsOf, type ToolCall, type TraceEvent } from '../../../../domain/trace/events.js';
import { type Protocol, userMessage } from './protocol.js';

export type Move = { type: 'ask' } | { type: 'act'; call: ToolCall } | { type: 'answer' };

/** Results are matched to calls by position, since some servers give every call the same id. */
export function nextMove(events: readonly TraceEvent[]): Move {
  const replyAt = events.findLastIndex((event) => event.type === 'model_call');
  const reply = events[replyAt];
  if (reply?.type !== 'model_call') return { type: 'ask' };
  const since = events.slice(replyAt + 1);
  const call = reply.toolCalls[eventsOf(since, 'tool_result').length];
  if (call) return { type: 'act', call };
  return reply.toolCalls.length > 0 || eventsOf(since, 'prompt').length > 0
    ? { type: 'ask' }
    : { type: 'answer' };
}

export function conversationOf(events: readonly TraceEvent[], protocol: Protocol): Message[] {
  const messages: Message[] = [];
  for (const event of events) {
    const message = messageOf(event, protocol);
    const previous = messages.at(-1);
    // Providers refuse an empty message, and Gemini wants one turn's results in one message.
    if (!message || message.content.length === 0) continue;
    if (message.role === 'tool' && previous?.role === 'tool') previous.content.push(...message.content);
    else messages.push(message);
  }
  return messages;
}

function messageOf(event: TraceEvent, protocol: Protocol): Message | undefined {
  switch (event.type) {
    case 'prompt':
      return event.role === 'system' ? { role: 'system', content: event.text } : userMessage(event.text);
    case 'model_call':
      return event.message as Message;
    case 'tool_result':
      return protocol.resultMessage(event);
    default:
      return undefined;
  }
}
