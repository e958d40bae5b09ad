import { openAiError } from './chat.js';
import {
  type Answer,
  type Content,
  type Dialect,
  halves,
  namedEvent,
  type ScriptedMessage,
  textOf,
} from './script.js';

interface Item {
  type?: string;
  role?: string;
  content?: Content;
  output?: Content;
  tools?: Tool[];
}

interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

interface Body {
  model: string;
  stream?: boolean;
  instructions?: string;
  input: string | Item[];
  tools?: Tool[];
}

/** A tool in a namespace is offered to scripts as `namespace__name`. */
function toolsOf(body: Body) {
  const inInput = typeof body.input === 'string' ? [] : body.input.flatMap((item) => item.tools ?? []);
  return [...(body.tools ?? []), ...inInput].flatMap((outer) =>
    (outer.tools ?? [outer]).map(({ type, name = type }) => {
      const namespace = outer.tools && outer.name;
      return { type, name, namespace, fullName: namespace ? `${namespace}__${name}` : name };
    }),
  );
}

/** The items of one reply (text, reasoning, calls) make one assistant message. */
function messagesOf(items: Item[]): ScriptedMessage[] {
  const messages: ScriptedMessage[] = [];
  for (const item of items) {
    const last = messages.at(-1);
    if (item.type?.endsWith('_output')) messages.push({ role: 'tool', text: textOf(item.output) });
    else if (item.role === 'user') messages.push({ role: 'user', text: textOf(item.content) });
    else if (last?.role === 'assistant') last.text += textOf(item.content);
    else messages.push({ role: 'assistant', text: textOf(item.content) });
  }
  return messages;
}

const isSystem = ({ role }: Item) => role === 'system' || role === 'developer';
const textPart = (text: string) => ({ type: 'output_text', text, annotations: [] });

function messageItem(answer: Answer) {
  const id = `msg_${answer.id}`;
  return { type: 'message', id, role: 'assistant', status: 'completed', content: [textPart(answer.text)] };
}

function callItems(answer: Answer, body: Body) {
  return answer.toolCalls.map(({ id, name, input }) => {
    const tool = toolsOf(body).find(({ fullName }) => fullName === name);
    const call = { id: `fc_${id}`, call_id: id, name: tool?.name ?? name, namespace: tool?.namespace };
    return tool?.type === 'custom'
      ? { ...call, type: 'custom_tool_call', status: 'completed', input: String(input) }
      : { ...call, type: 'function_call', status: 'completed', arguments: JSON.stringify(input) };
  });
}

function whole(answer: Answer, body: Body) {
  const { input, output, cacheRead } = answer.tokens;
  return {
    id: `resp_${answer.id}`,
    object: 'response',
    created_at: 1,
    status: 'completed',
    model: answer.model,
    output: [...(answer.text ? [messageItem(answer)] : []), ...callItems(answer, body)],
    usage: {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cacheRead },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input + output,
    },
  };
}

function itemEvents(item: ReturnType<typeof whole>['output'][number], index: number, text: string): string[] {
  const at = { item_id: item.id, output_index: index };
  const added = (empty: object) =>
    namedEvent('response.output_item.added', { ...at, item: { ...item, status: 'in_progress', ...empty } });
  const deltas = (kind: string, all: string) =>
    halves(all).map((delta) => namedEvent(`response.${kind}.delta`, { ...at, content_index: 0, delta }));
  const done = namedEvent('response.output_item.done', { ...at, item });
  if ('content' in item) return [added({ content: [] }), ...deltas('output_text', text), done];
  if ('input' in item) return [added({ input: '' }), ...deltas('custom_tool_call_input', item.input), done];
  return [added({ arguments: '' }), ...deltas('function_call_arguments', item.arguments), done];
}

export const responses: Dialect<Body> = {
  protocol: 'responses',
  path: /\/responses$/,

  read(body) {
    const items = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : body.input;
    const system = [body.instructions, ...items.filter(isSystem).map((item) => textOf(item.content))];
    return {
      model: body.model,
      streamed: body.stream === true,
      system: system.filter(Boolean).join('\n'),
      messages: messagesOf(items.filter((item) => !isSystem(item))),
      tools: toolsOf(body).map((tool) => tool.fullName),
    };
  },

  whole,

  stream(answer, body) {
    const response = whole(answer, body);
    return [
      namedEvent('response.created', {
        response: { ...response, status: 'in_progress', output: [], usage: null },
      }),
      ...response.output.flatMap((item, index) => itemEvents(item, index, answer.text)),
      namedEvent('response.completed', { response }),
    ];
  },

  error: openAiError,
  errorEvent: (message) =>
    namedEvent('response.failed', {
      sequence_number: 0,
      response: { status: 'failed', error: { code: 'server_error', message } },
    }),
};
