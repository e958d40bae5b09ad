/** Replies byte for byte, in the shapes that providers document and servers send. */
import { dataEvent, namedEvent } from '../../support/scripted-model/script.js';

export const send = (status, body, headers = {}) => ({
  raw: (response) =>
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(typeof body === 'string' ? body : JSON.stringify(body)),
});

export const stream = (...events) => send(200, events.join(''), { 'content-type': 'text/event-stream' });

export const refuse = (status, message, more = {}) => send(status, { error: { message, ...more } });

export const silent = { raw() {} };

/** Keeps the connection open with `filler`, and never answers. */
export const drip = (contentType, filler) => ({
  raw(response) {
    response.writeHead(200, { 'content-type': contentType });
    const timer = setInterval(() => response.write(filler), 50);
    response.once('close', () => clearInterval(timer));
  },
});

export const verdict = '{"ok":true}';
export const usual = { prompt_tokens: 100, completion_tokens: 10 };

export const completion = (message, finish_reason = 'stop', usage = usual, more = {}) =>
  send(200, {
    id: 'c',
    object: 'chat.completion',
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason, ...more }],
    usage,
  });

export const billed = (usage) => completion({ content: verdict }, 'stop', usage);

export const chunk = (delta, finish_reason = null) =>
  dataEvent({ choices: [{ index: 0, delta, finish_reason }] });

export const toolCall = (id, input, more = {}) => ({
  id,
  type: 'function',
  function: { name: 'note', arguments: JSON.stringify(input) },
  ...more,
});

export const message = (content, stop_reason, usage = { input_tokens: 100, output_tokens: 10 }) =>
  send(200, { type: 'message', id: 'm', role: 'assistant', model: 'scripted', content, stop_reason, usage });

export const candidate = (finishReason, parts) =>
  send(200, {
    candidates: [{ index: 0, finishReason, ...(parts && { content: { role: 'model', parts } }) }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
  });

export const response = (fields) => send(200, { id: 'r', object: 'response', output: [], ...fields });

export const said = (part) => [{ type: 'message', id: 'm', role: 'assistant', content: [part] }];

/** The same failure of the Responses API, whole or streamed as the request asks. */
export const responseFailed = (code, message) => (request) => {
  const failed = { status: 'failed', error: { code, message } };
  if (!request.body.stream) return response(failed);
  return stream(
    namedEvent('response.created', { response: { status: 'in_progress', error: null } }),
    namedEvent('response.failed', { response: failed }),
  );
};
