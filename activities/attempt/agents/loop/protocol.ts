import type { Message } from '../../../../adapters/models/chat.js';
import type { Reply } from '../../../../adapters/models/model-call.js';
import type { Variant } from '../../../../domain/suite/variant.js';
import type { EventOf } from '../../../../domain/trace/events.js';

/** How a model asks for tools and is told their results. */
export interface Protocol {
  readonly offersTools: boolean;
  read(reply: Reply): Reply;
  resultMessage(result: EventOf<'tool_result'>): Message;
  answerIn(text: string): string;
}

export function userMessage(text: string): Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}

const toolCalling: Protocol = {
  offersTools: true,
  read: (reply) => reply,
  resultMessage: ({ callId, name, output, isError }) => ({
    role: 'tool',
    content: [
      {
        type: 'tool-result',
        toolCallId: callId,
        toolName: name,
        output: { type: isError ? 'error-text' : 'text', value: output || '(no output)' },
      },
    ],
  }),
  answerIn: (text) => text,
};

/** For models with no tool calling. */
const textBlocks: Protocol = {
  offersTools: false,
  read: (reply) => ({
    ...reply,
    toolCalls: blocksIn(reply.text, 'command').map((command, index) => ({
      id: `command-${index + 1}`,
      name: 'shell',
      input: { command },
    })),
  }),
  resultMessage: ({ output }) => userMessage(`<command_result>\n${output}\n</command_result>`),
  answerIn: (text) => blocksIn(text, 'final').at(-1) ?? text,
};

function blocksIn(text: string, tag: string): string[] {
  return [...text.matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, 'gs'))].map(([, body = '']) => body.trim());
}

export function protocolOf({ protocol }: Variant): Protocol {
  return protocol === 'text' ? textBlocks : toolCalling;
}
