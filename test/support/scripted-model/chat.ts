import { type Answer, type Content, type Dialect, dataEvent, halves, textOf } from './script.js';

interface Body {
  model: string;
  stream?: boolean;
  stream_options?: { include_usage?: boolean };
  messages: { role: 'system' | 'developer' | 'user' | 'assistant' | 'tool'; content: Content }[];
  tools?: { function: { name: string } }[];
}

const usageOf = ({ tokens }: Answer) => ({
  prompt_tokens: tokens.input,
  completion_tokens: tokens.output,
  total_tokens: tokens.input + tokens.output,
  prompt_tokens_details: { cached_tokens: tokens.cacheRead },
});

const finishOf = (answer: Answer) => (answer.toolCalls.length > 0 ? 'tool_calls' : 'stop');

const headOf = (answer: Answer, object: string) => ({
  id: `chatcmpl-${answer.id}`,
  object,
  created: 1,
  model: answer.model,
});

export function openAiError(status: number, message: string): unknown {
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  return { error: { message, type, param: null, code: status === 429 ? 'rate_limit_exceeded' : null } };
}

export const chat: Dialect<Body> = {
  protocol: 'chat',
  path: /\/chat\/completions$/,

  read: (body) => ({
    model: body.model,
    streamed: body.stream === true,
    system: body.messages
      .filter(({ role }) => role === 'system' || role === 'developer')
      .map(({ content }) => textOf(content))
      .join('\n'),
    messages: body.messages.flatMap(({ role, content }) =>
      role === 'system' || role === 'developer' ? [] : { role, text: textOf(content) },
    ),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
  }),

  whole(answer) {
    const calls = answer.toolCalls.map(({ id, name, input }) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = {
      role: 'assistant',
      content: answer.text || null,
      ...(calls.length > 0 && { tool_calls: calls }),
    };
    return {
      ...headOf(answer, 'chat.completion'),
      choices: [{ index: 0, message, finish_reason: finishOf(answer) }],
      usage: usageOf(answer),
    };
  },

  stream(answer, body) {
    const head = headOf(answer, 'chat.completion.chunk');
    const chunk = (delta: object, finish: string | null = null) =>
      dataEvent({ ...head, choices: [{ index: 0, delta, finish_reason: finish }] });
    return [
      chunk({ role: 'assistant', content: '' }),
      ...halves(answer.text).map((content) => chunk({ content })),
      ...answer.toolCalls.flatMap(({ id, name, input }, index) => [
        chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
        ...halves(JSON.stringify(input)).map((piece) =>
          chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
        ),
      ]),
      chunk({}, finishOf(answer)),
      // As at OpenAI, a stream says what it used only when asked.
      ...(body.stream_options?.include_usage
        ? [dataEvent({ ...head, choices: [], usage: usageOf(answer) })]
        : []),
      'data: [DONE]\n\n',
    ];
  },

  error: openAiError,
  errorEvent: (message) => dataEvent(openAiError(500, message)),
};
