import { describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { attempt, realKey } from './attempt.js';
import { nodeAgent } from './node-agent.js';

const user = { role: 'user', content: 'Hello' };
const geminiUser = { role: 'user', parts: [{ text: 'Hello' }] };

/** For each protocol: a first request, and a second that brings back the result of the model's tool call. */
const protocols = {
  chat: {
    provider: 'openai',
    path: () => '/v1/chat/completions',
    header: ['authorization', `Bearer ${realKey}`],
    first: { messages: [user] },
    second: {
      messages: [user, { role: 'assistant' }, { role: 'tool', tool_call_id: 'call_1_0', content: 'a.js' }],
    },
  },
  responses: {
    provider: 'openai',
    path: () => '/v1/responses',
    header: ['authorization', `Bearer ${realKey}`],
    first: { input: 'Hello' },
    second: {
      input: [
        user,
        { type: 'function_call' },
        { type: 'function_call_output', call_id: 'call_1_0', output: 'a.js' },
      ],
    },
  },
  anthropic: {
    provider: 'anthropic',
    path: () => '/v1/messages?beta=true',
    header: ['x-api-key', realKey],
    first: { messages: [user] },
    second: {
      messages: [
        user,
        { role: 'assistant', content: 'Looking' },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_1_0', content: 'a.js' }] },
      ],
    },
  },
  gemini: {
    provider: 'google',
    path: (stream) => `/v1beta/models/other:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
    header: ['x-goog-api-key', realKey],
    first: { contents: [geminiUser] },
    second: {
      contents: [
        geminiUser,
        { role: 'model', parts: [{ text: 'Looking' }] },
        { role: 'user', parts: [{ functionResponse: { name: 'ls', response: { output: 'a.js' } } }] },
      ],
    },
  },
};

const cases = Object.entries(protocols).flatMap(([name, protocol]) =>
  [false, true].map((stream) => ({ name, stream, ...protocol })),
);

describe.skipIf(lacksPrograms('bwrap'))('the gateway', () => {
  test.each(cases)('records $name traffic as loop would (streamed: $stream)', async (protocol) => {
    const { provider, path, header, first, second, stream } = protocol;
    const bodies = [first, second].map((body) =>
      provider === 'google' ? body : { ...body, model: 'other', stream },
    );
    const agent = nodeAgent(`
      const replies = [];
      for (const body of ${JSON.stringify(bodies)}) replies.push(await (await ask(body, '${path(stream)}')).text());
      say(replies);`);
    const script = ({ turn }) =>
      turn === 0
        ? { text: 'Looking ✓', toolCalls: [{ name: 'ls', input: { dir: 'é' } }] }
        : { text: 'Done', tokens: { input: 200, output: 5, cacheRead: 80 } };
    const model = { price: { input: 1, output: 10 } };
    const { said, scripted, trace, totals, notes } = await attempt(agent, { script, provider, model });

    expect(trace.filter(({ type }) => /prompt|model_call|tool_result/.test(type))).toMatchObject([
      { type: 'prompt', role: 'user', text: 'Hello' },
      { text: 'Looking ✓', toolCalls: [{ name: 'ls', input: { dir: 'é' } }], finishReason: 'tool-calls' },
      { type: 'tool_result', name: 'ls', input: { dir: 'é' }, output: 'a.js' },
      { type: 'model_call', model: 'scripted', text: 'Done', finishReason: 'stop' },
    ]);
    expect(totals.agent).toMatchObject(scripted.billed);
    expect(totals.agent.usd).toBeCloseTo(450e-6, 9);
    expect(said()[0]).toContain('"ls"');
    expect(scripted.requests.map((request) => request.model)).toEqual(['scripted', 'scripted']);
    expect(notes).toEqual(['The agent asked for the model other and was given scripted.']);
    expect(scripted.requests[0].headers[header[0]]).toBe(header[1]);
    expect(JSON.stringify(scripted.requests)).not.toContain('retrial-');
  });

  test('passes on the start of a stream before its end exists', async () => {
    let release;
    const pause = new Promise((resolve) => {
      release = resolve;
    });
    // The provider holds the rest of the first reply until a second call shows that the agent has its start.
    const script = ({ body }) => {
      if (body.stream) return { text: 'Two halves', pause };
      release();
      return { text: 'Go on' };
    };
    const agent = nodeAgent(`
      const reader = (await ask({ ...hello, stream: true })).body.pipeThrough(new TextDecoderStream()).getReader();
      const start = (await reader.read()).value;
      await ask();
      let rest = '';
      for (let piece; !(piece = await reader.read()).done; ) rest += piece.value;
      say({ start, rest });`);
    const { start, rest } = (await attempt(agent, { script })).said();
    expect(start).toContain('data: ');
    expect(rest).toContain('[DONE]');
  });

  test("pins the model's settings, and drops other models to fall back on", async () => {
    const agent = nodeAgent(
      `await ask({ ...hello, temperature: 1, max_tokens: 9, models: ['big'], seed: 4 })`,
    );
    const model = { temperature: 0, maxOutputTokens: 50 };
    const { scripted } = await attempt(agent, { script: () => ({ text: 'Hi' }), model });
    const pinned = { model: 'scripted', messages: [user], temperature: 0, max_tokens: 50, seed: 4 };
    expect(scripted.requests[0].body).toEqual(pinned);
  });

  test('bills a reply that the agent did not stay for', async () => {
    const agent = nodeAgent(`await ask({ ...hello, stream: true }); process.exit(0);`);
    const script = () => ({ text: 'Slow', pause: new Promise((resolve) => setTimeout(resolve, 500)) });
    const { totals, scripted } = await attempt(agent, { script });
    expect(scripted.billed.calls).toBe(1);
    expect(totals.agent).toMatchObject(scripted.billed);
  });
});
