import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { type Script, scriptedModel } from '../../support/scripted-model.js';

const apiKey = 'made-up';
const clients = {
  chat: (baseURL: string) => createOpenAICompatible({ name: 'local', baseURL, includeUsage: true })('m'),
  responses: (baseURL: string) => createOpenAI({ baseURL, apiKey })('m'),
  anthropic: (baseURL: string) => createAnthropic({ baseURL, apiKey })('m'),
  gemini: (baseURL: string) => createGoogleGenerativeAI({ baseURL, apiKey })('m'),
};

async function started(script: Script) {
  const model = await scriptedModel(script);
  onTestFinished(model.close);
  return model;
}

describe.each(Object.entries(clients))(
  "the scripted model, to the AI SDK's %s client",
  (protocol, client) => {
    const call = (url: string) => ({
      model: client(url),
      system: 'Be brief',
      prompt: 'Go',
      maxRetries: 0,
      maxOutputTokens: 100,
      stopWhen: stepCountIs(3),
      tools: { echo: tool({ inputSchema: z.object({ word: z.string() }), execute: ({ word }) => word }) },
    });

    test.each([
      ['whole', generateText],
      ['streamed', streamText],
    ])('holds a %s conversation and bills it', async (_how, ask) => {
      const model = await started(({ turn }) =>
        turn === 0
          ? { text: 'Looking', toolCalls: [{ name: 'echo', input: { word: 'héllo' } }] }
          : { text: 'Done', tokens: { input: 50, output: 5, cacheRead: 20 } },
      );
      const result = await ask(call(model.url));
      expect(await result.text).toBe('Done');
      expect(await result.totalUsage).toMatchObject({ inputTokens: 150, outputTokens: 15 });
      expect(model.billed).toEqual({ calls: 2, input: 150, output: 15, cacheRead: 20 });
      expect(model.requests[1]).toMatchObject({ protocol, model: 'm', system: 'Be brief', tools: ['echo'] });
      expect(model.requests[1]?.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool']);
      expect(model.requests[1]?.messages[2]?.text).toBe('héllo');
    });

    test('fails with a status, or by a cut', async () => {
      const replies = [{ status: 429, error: 'Slow down' }, { cut: true }];
      const model = await started(() => replies.shift() ?? {});
      await expect(generateText(call(model.url))).rejects.toMatchObject({
        statusCode: 429,
        message: 'Slow down',
      });
      await expect(generateText(call(model.url))).rejects.toThrow();
      expect(model.billed.calls).toBe(0);
    });
  },
);
