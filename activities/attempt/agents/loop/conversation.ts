import type { Message } from '../../../../adapters/models/chat.js';
import { eventsOf, promptInForce, type ToolCall, type TraceEvent } from '../../../../domain/trace/events.js';
import { mark } from '../../../../domain/trace/redactor.js';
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
  return reply.toolCalls.length > 0 || eventsOf(since, 'prompt').some(({ replaces }) => !replaces)
    ? { type: 'ask' }
    : { type: 'answer' };
}

/** `unredacted` holds the replies of this try as they came, by their positions in the journal. */
export function conversationOf(
  events: readonly TraceEvent[],
  protocol: Protocol,
  unredacted: ReadonlyMap<number, Message>,
): Message[] {
  const messages: Message[] = [];
  for (const event of withPromptsInForce(events)) {
    const message = messageOf(event, protocol, unredacted.get(event.seq));
    const previous = messages.at(-1);
    // Providers refuse an empty message, and Gemini wants one turn's results in one message.
    if (!message || message.content.length === 0) continue;
    if (message.role === 'tool' && previous?.role === 'tool') previous.content.push(...message.content);
    else messages.push(message);
  }
  return messages;
}

/** A prompt that a fork has replaced is sent where the first one stood. */
function withPromptsInForce(events: readonly TraceEvent[]): TraceEvent[] {
  const told = events.filter((event) => event.type !== 'prompt' || !event.replaces);
  for (const role of ['system', 'user'] as const) {
    const inForce = promptInForce(events, role);
    if (inForce) told[told.findIndex((event) => event.type === 'prompt' && event.role === role)] = inForce;
  }
  return told;
}

/**
 * Providers sign a model's reasoning, and refuse it once redaction has changed it. So a reply goes back to the
 * model that wrote it as it came. After a crash only the journal's copy is left, and changed reasoning is left out.
 */
function replyToSendBack(stored: Message, unredacted: Message | undefined): Message | undefined {
  const message = unredacted ?? stored;
  if (message.role !== 'assistant') return undefined;
  const isIntact = (part: unknown) => unredacted !== undefined || !JSON.stringify(part).includes(mark);
  const content = message.content.filter((part) => part.type !== 'reasoning' || isIntact(part));
  // Providers refuse a reply that is empty or all reasoning, and some a conversation that skips a turn.
  if (!content.some((part) => part.type === 'tool-call' || (part.type === 'text' && part.text.trim())))
    return { role: 'assistant', content: [{ type: 'text', text: '(no reply)' }] };
  const { echo } = message;
  return {
    ...message,
    content,
    echo: echo && (isIntact(echo.ofMessage) ? echo : { ...echo, ofMessage: {} }),
  };
}

function messageOf(
  event: TraceEvent,
  protocol: Protocol,
  unredacted: Message | undefined,
): Message | undefined {
  switch (event.type) {
    case 'prompt':
      return event.role === 'system' ? { role: 'system', content: event.text } : userMessage(event.text);
    case 'model_call':
      return replyToSendBack(event.message as Message, unredacted);
    case 'tool_result':
      return protocol.resultMessage(event);
    default:
      return undefined;
  }
}
