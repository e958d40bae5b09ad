import {
  type Answer,
  type Content,
  type Dialect,
  halves,
  namedEvent,
  type ScriptedMessage,
  textOf,
} from './script.js';

interface Message {
  role: 'user' | 'assistant' | 'system';
  content: string | { type: string; text?: string; content?: Content }[];
}

interface Body {
  model: string;
  stream?: boolean;
  system?: Content;
  messages: Message[];
  tools?: { name: string }[];
}

const errorTypes: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function messagesOf({ role, content }: Message): ScriptedMessage[] {
  if (role === 'system') return [];
  const results = typeof content === 'string' ? [] : content.filter((block) => block.type === 'tool_result');
  const text = textOf(content);
  return [
    ...results.map((block): ScriptedMessage => ({ role: 'tool', text: textOf(block.content) })),
    ...(text || results.length === 0 ? [{ role, text }] : []),
  ];
}

function whole({ id, model, text, toolCalls, tokens }: Answer) {
  return {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...toolCalls.map((call) => ({ type: 'tool_use', ...call })),
    ],
    stop_reason: toolCalls.length > 0 ? 'tool_use' : 'end_turn',
    stop_sequence: null,
    // Anthropic counts cached tokens apart from the rest of the input.
    usage: {
      input_tokens: tokens.input - tokens.cacheRead,
      cache_read_input_tokens: tokens.cacheRead,
      cache_creation_input_tokens: 0,
      output_tokens: tokens.output,
    },
  };
}

function blockEvents(block: ReturnType<typeof whole>['content'][number], index: number): string[] {
  const [empty, deltas] =
    'text' in block
      ? [{ text: '' }, halves(block.text).map((text) => ({ type: 'text_delta', text }))]
      : [
          { input: {} },
          halves(JSON.stringify(block.input)).map((json) => ({
            type: 'input_json_delta',
            partial_json: json,
          })),
        ];
  return [
    namedEvent('content_block_start', { index, content_block: { ...block, ...empty } }),
    ...deltas.map((delta) => namedEvent('content_block_delta', { index, delta })),
    namedEvent('content_block_stop', { index }),
  ];
}

export const anthropic: Dialect<Body> = {
  protocol: 'anthropic',
  path: /\/messages$/,

  read: (body) => ({
    model: body.model,
    streamed: body.stream === true,
    system: textOf(body.system),
    messages: body.messages.flatMap(messagesOf),
    tools: (body.tools ?? []).map((tool) => tool.name),
  }),

  whole,

  stream(answer) {
    const message = whole(answer);
    const { content, stop_reason, usage } = message;
    return [
      namedEvent('message_start', {
        message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
      }),
      namedEvent('ping'),
      ...content.flatMap(blockEvents),
      namedEvent('message_delta', {
        delta: { stop_reason, stop_sequence: null },
        usage: { output_tokens: usage.output_tokens },
      }),
      namedEvent('message_stop'),
    ];
  },

  error: (status, message) => ({
    type: 'error',
    error: { type: errorTypes[status] ?? 'api_error', message },
  }),
  errorEvent: (message) => namedEvent('error', { error: { type: 'overloaded_error', message } }),
};
