import { type Answer, type Dialect, dataEvent, halves, type ScriptedMessage, textOf } from './script.js';

interface Turn {
  role?: string;
  parts: { text?: string; functionResponse?: { response: Record<string, unknown> } }[];
}

interface Body {
  systemInstruction?: Turn;
  contents: Turn[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

const path = /\/models\/(.+):(generateContent|streamGenerateContent)$/;

const statuses: Record<number, string> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
};

function messagesOf({ role, parts }: Turn): ScriptedMessage[] {
  const text = textOf(parts);
  if (role === 'model') return [{ role: 'assistant', text }];
  const results = parts.flatMap(({ functionResponse }): ScriptedMessage[] => {
    if (!functionResponse) return [];
    const { response } = functionResponse;
    const said = response.output ?? response.content ?? response.error ?? response;
    return [{ role: 'tool', text: typeof said === 'string' ? said : JSON.stringify(said) }];
  });
  return text ? [...results, { role: 'user', text }] : results;
}

const callsOf = (answer: Answer) =>
  answer.toolCalls.map(({ name, input }) => ({ functionCall: { name, args: input } }));

function chunk({ id, model, tokens }: Answer, parts: object[], last: boolean) {
  return {
    responseId: id,
    modelVersion: model,
    candidates: [{ index: 0, content: { role: 'model', parts }, ...(last && { finishReason: 'STOP' }) }],
    usageMetadata: {
      promptTokenCount: tokens.input,
      totalTokenCount: tokens.input + (last ? tokens.output : 0),
      ...(last && { candidatesTokenCount: tokens.output, cachedContentTokenCount: tokens.cacheRead }),
    },
  };
}

const error = (code: number, message: string) => ({
  error: { code, message, status: statuses[code] ?? 'INTERNAL' },
});

export const gemini: Dialect<Body> = {
  protocol: 'gemini',
  path,

  read(body, pathname) {
    const [, model = '', method] = path.exec(pathname) ?? [];
    return {
      model: decodeURIComponent(model),
      streamed: method === 'streamGenerateContent',
      system: textOf(body.systemInstruction?.parts),
      messages: body.contents.flatMap(messagesOf),
      tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    };
  },

  whole: (answer) =>
    chunk(answer, [...(answer.text ? [{ text: answer.text }] : []), ...callsOf(answer)], true),

  stream(answer) {
    const parts = [...halves(answer.text).map((text) => ({ text })), ...callsOf(answer)];
    return [...parts.map((part) => chunk(answer, [part], false)), chunk(answer, [{ text: '' }], true)].map(
      dataEvent,
    );
  },

  error,
  errorEvent: (message) => dataEvent(error(503, message)),
};
