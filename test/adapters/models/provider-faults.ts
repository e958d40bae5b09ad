/**
 * What providers and servers really send, and what must come of it.
 *
 * `replies` are given in turn, and a good answer follows them unless `forever` repeats the last.
 * `afterWork` puts a tool call first, for the agents. `ends` is the agent's stop or the fault's kind.
 */
import { expect } from 'vitest';
import { namedEvent } from '../../support/scripted-model/script.js';
import * as wire from './wire.js';

const { billed, candidate, chunk, completion, drip, message, refuse, send, stream, toolCall, verdict } = wire;

const retried = { ends: 'answered', requests: 2, waits: 1 };
const stopsRun = { ends: 'credentials', requests: 1, afterWork: true };
const endsAttempt = { ends: 'permanent', requests: 1, afterWork: true };
const contextFull = { ends: 'context_full', judge: 'unscored', requests: 1, afterWork: true };
const unfinished = (lastReply) => ({ forever: true, judge: 'unscored', lastReply });
const price = { input: 1, output: 2, cacheRead: 0.1, cacheWrite: 10 };
const timeout = '4s';
const unanswered = { interrupted: true, unanswered: true, estimated: true };

const quota = (quotaId, retryDelay) =>
  refuse(429, 'You exceeded your current quota, please check your plan and billing details.', {
    code: 429,
    status: 'RESOURCE_EXHAUSTED',
    details: [
      { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay },
    ],
  });

const anErrorInsideA200 = {
  'finish_reason "error" with a rate limit': {
    replies: [completion({ content: '' }, 'error', null, { error: { code: 429, message: 'Slow down' } })],
    ...retried,
  },
  'finish_reason "error" with no credit left': {
    replies: [completion({ content: '' }, 'error', null, { error: { code: 402, message: 'Pay first' } })],
    ...stopsRun,
  },
  'finish_reason "error" alone, after billed output': {
    replies: [completion({ content: 'Half' }, 'error')],
    ...retried,
    check: ({ calls }) =>
      expect(calls).toMatchObject([
        { interrupted: true, tokens: { input: 100, output: 10 } },
        { text: verdict },
      ]),
  },
  'response.failed for a rate limit': {
    api: 'responses',
    streams: true,
    replies: [wire.responseFailed('rate_limit_exceeded', 'Rate limit reached. Please try again in 120ms.')],
    ...retried,
    says: /answered 429/,
  },
  'response.failed for a full context': {
    api: 'responses',
    streams: true,
    replies: [wire.responseFailed('context_length_exceeded', 'Your input exceeds the context window.')],
    ...contextFull,
  },
  "Anthropic's overloaded_error after message_start": {
    api: 'anthropic',
    streams: true,
    replies: [
      stream(
        namedEvent('message_start', { message: { content: [] } }),
        namedEvent('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
      ),
    ],
    ...retried,
  },
  'silence for the whole budget': {
    replies: [wire.silent],
    budget: { time: '4s' },
    ends: 'provider',
    judge: false,
  },
  'blank space for the whole budget': {
    replies: [drip('application/json', ' ')],
    budget: { time: '4s' },
    ends: 'provider',
    judge: false,
  },
  'silence past the timeout': {
    replies: [wire.silent],
    model: { timeout },
    ...retried,
    says: /nothing came/,
    budget: { tokens: 5 },
    check: ({ calls }) => expect(calls).toMatchObject([unanswered, { text: verdict }]),
  },
  'keep-alives past the timeout': {
    streams: true,
    replies: [drip('text/event-stream', ': PROCESSING\n\n')],
    model: { timeout },
    ...retried,
  },
  'a model that has answered, and is then slow': {
    replies: [wire.silent],
    afterWork: true,
    budget: { time: '4s' },
    ends: 'budget',
    judge: false,
  },
};

const theStatusMisleads = {
  "Anthropic's 400 for a usage limit": {
    api: 'anthropic',
    replies: [
      refuse(400, 'You have reached your specified API usage limits.', { type: 'invalid_request_error' }),
    ],
    ...stopsRun,
  },
  "LiteLLM's 400 for a spent budget": {
    replies: [refuse(400, 'Budget has been exceeded! Current cost: 76.16, Max budget: 10.0')],
    ...stopsRun,
  },
  "Gemini's 429 for a daily quota": {
    api: 'gemini',
    replies: [quota('GenerateRequestsPerDayPerProjectPerModel-FreeTier', '36s')],
    ...stopsRun,
  },
  "OpenRouter's 403 for a flagged prompt": {
    replies: [refuse(403, 'The model requires moderation. Your input was flagged for "harassment".')],
    ...endsAttempt,
  },
  "Azure's 400 for a filtered prompt": {
    replies: [refuse(400, 'The response was filtered due to the prompt.', { code: 'content_filter' })],
    ...endsAttempt,
  },
  "Gemini's 200 for a blocked prompt": {
    api: 'gemini',
    replies: [send(200, { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' } })],
    ...endsAttempt,
  },
  'a 429 for a request that can never fit': {
    replies: [
      refuse(429, 'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 31538.'),
    ],
    ...endsAttempt,
    waits: 0,
  },
  "Gemini's retryDelay": {
    api: 'gemini',
    replies: [quota('GenerateRequestsPerMinutePerProjectPerModel', '1.2s')],
    ...retried,
    check: ({ askedAt }) => expect(askedAt[1] - askedAt[0]).toBeGreaterThan(1150),
  },
  'a 429 that speaks of the context': {
    replies: [refuse(429, 'Long context limit reached. Wait.')],
    ...retried,
  },
};

const aFullContext = {
  ...Object.fromEntries(
    [
      ['llama.cpp', 500, 'Context size has been exceeded.'],
      ['vLLM', 400, 'The decoder prompt (length 9001) is longer than the maximum model length of 8192.'],
      ['Ollama', 400, 'prompt too long; exceeded max context length by 120 tokens'],
      ['Bedrock behind LiteLLM', 400, 'BedrockException - Input is too long for requested model.'],
      ['xAI', 400, "This model's maximum prompt length is 131072 but the request contains 140000 tokens."],
      ['OpenRouter', 200, "This endpoint's maximum context length is 8192 tokens."],
    ].map(([server, status, words]) => [
      `as ${server} words it`,
      { replies: [refuse(status, words)], ...contextFull },
    ]),
  ),
  'on the first call': {
    replies: [refuse(400, "This model's maximum context length is 8192 tokens.")],
    ends: 'permanent',
    judge: 'unscored',
  },
};

const whyAReplyEnded = {
  'cut at the token limit': {
    replies: [completion({ content: verdict }, 'length')],
    ...unfinished('length'),
  },
  'cut while still reasoning': {
    api: 'responses',
    replies: [wire.response({ status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } })],
    ...unfinished('length'),
  },
  'refused by Claude': {
    api: 'anthropic',
    replies: [message([], 'refusal')],
    ...unfinished('content-filter'),
  },
  'refused in a field of its own': {
    replies: [completion({ content: null, refusal: 'I cannot help.' })],
    ...unfinished('content-filter'),
  },
  'refused in a part of its own': {
    api: 'responses',
    replies: [wire.response({ status: 'completed', output: wire.said({ type: 'refusal', refusal: 'No.' }) })],
    ...unfinished('content-filter'),
  },
  "Gemini's malformed call": {
    api: 'gemini',
    replies: [candidate('MALFORMED_FUNCTION_CALL')],
    ...unfinished('malformed-call'),
  },
  "Ollama's 500 for a malformed call": {
    replies: [refuse(500, "error parsing tool call: raw='{\"a', err=unexpected end of JSON input")],
    ...unfinished('malformed-call'),
  },
  'cut once, and then answered': {
    replies: [completion({ content: 'I think' }, 'length')],
    gateway: false,
    ends: 'answered',
    requests: 2,
  },
};

const costs = (tokens, usd, estimated) => ({
  ends: 'answered',
  check({ calls: [call] }) {
    expect(call.tokens).toMatchObject(tokens);
    expect(call.estimated).toBe(estimated);
    if (usd) expect(call.usd * 1e6).toBeCloseTo(usd);
    else expect(Math.min(call.tokens.input, call.tokens.output, call.usd)).toBeGreaterThan(0);
  },
  model: { price },
});
const reasoned = {
  prompt_tokens: 100,
  completion_tokens: 20,
  completion_tokens_details: { reasoning_tokens: 1800 },
};

const usageIsMisread = {
  'reasoning counted apart': {
    replies: [billed({ ...reasoned, total_tokens: 1920 })],
    ...costs({ output: 1820 }, 3740),
  },
  'reasoning counted apart, with no total': { replies: [billed(reasoned)], ...costs({ output: 1820 }, 3740) },
  'reasoning that shows only in the total': {
    replies: [billed({ prompt_tokens: 100, completion_tokens: 20, total_tokens: 1920 })],
    ...costs({ output: 1820 }, 3740),
  },
  'reasoning counted within': {
    replies: [billed({ ...reasoned, completion_tokens: 1820, total_tokens: 1920 })],
    ...costs({ output: 1820 }, 3740),
  },
  "OpenRouter's cache writes": {
    replies: [
      billed({ ...wire.usual, prompt_tokens_details: { cached_tokens: 10, cache_write_tokens: 80 } }),
    ],
    ...costs({ input: 100, cacheRead: 10, cacheWrite: 80 }, 831),
  },
  "LiteLLM's cache writes, counted apart": {
    replies: [billed({ ...wire.usual, total_tokens: 110, cache_creation_input_tokens: 900 })],
    ...costs({ input: 1000, cacheWrite: 900 }, 9120),
  },
  'cache writes that are kept for an hour': {
    api: 'anthropic',
    replies: [
      message([{ type: 'text', text: verdict }], 'end_turn', {
        input_tokens: 100,
        output_tokens: 10,
        cache_creation_input_tokens: 1000,
        cache_creation: { ephemeral_1h_input_tokens: 1000 },
      }),
    ],
    ...costs({ cacheWrite: 1000 }, 300 + 150 + 6000),
    model: { model: 'claude-sonnet-4-5' },
  },
  'no usage': { replies: [billed(null)], ...costs({}, undefined, true) },
  'usage of zero': {
    replies: [billed({ prompt_tokens: 0, completion_tokens: 0 })],
    ...costs({}, undefined, true),
  },
  'no usage, under a budget': {
    replies: [completion({ tool_calls: [toolCall('a', {})] }, 'tool_calls', null)],
    forever: true,
    budget: { tokens: 10, modelCalls: 5 },
    ends: 'budget',
    requests: 1,
    judge: false,
  },
};

const sentBack = (requests) => requests[1].body.messages.find(({ role }) => role === 'assistant');
const signed = { extra_content: { google: { thought_signature: 'c2lnbmVk' } } };
const thinking = { type: 'thinking', thinking: 'Ask ada@example.com', signature: 'c2lnbmVk' };
const details = [{ type: 'reasoning.text', text: 'Ask ada@example.com', signature: 'c2lnbmVk' }];
const ofAgents = { ends: 'answered', judge: false };
const keptOutOfTheTrace = { redact: ['\\w+@example\\.com'], ...ofAgents };

const nearlyCompatible = {
  'parallel calls all streamed with index 0': {
    streams: true,
    replies: [
      stream(
        chunk({ tool_calls: [toolCall('a', { text: 'one' }, { index: 0 })] }),
        chunk({ tool_calls: [toolCall('b', { text: 'two' }, { index: 0 })] }),
        chunk({}, 'tool_calls'),
      ),
    ],
    ...ofAgents,
    check({ calls, seen }) {
      expect(calls[0].toolCalls.map(({ input }) => input.text)).toEqual(['one', 'two']);
      if (seen) expect(seen[0]).toMatch(/"id":"b".*"index":1/);
    },
  },
  'arguments as an object': {
    replies: [
      completion({ tool_calls: [{ id: 'a', function: { name: 'note', arguments: { text: 'one' } } }] }),
    ],
    ...ofAgents,
    check: ({ calls }) =>
      expect(calls[0].toolCalls).toEqual([{ id: 'a', name: 'note', input: { text: 'one' } }]),
  },
  'an empty error beside a good reply': {
    replies: [
      send(200, { error: { message: '', code: null }, choices: [{ message: { content: verdict } }] }),
    ],
    ends: 'answered',
    requests: 1,
  },
  'a thought signature': {
    replies: [completion({ tool_calls: [toolCall('a', {}, signed)] }, 'tool_calls')],
    ...ofAgents,
    check: ({ requests }) => expect(sentBack(requests).tool_calls).toMatchObject([signed]),
  },
  'signed reasoning_details that a pattern matches': {
    replies: [completion({ tool_calls: [toolCall('a', {})], reasoning_details: details }, 'tool_calls')],
    ...keptOutOfTheTrace,
    check({ requests, trace }) {
      expect(sentBack(requests).reasoning_details).toEqual(details);
      expect(JSON.stringify(trace)).not.toContain('ada@');
    },
  },
  'signed thinking that a pattern matches': {
    api: 'anthropic',
    replies: [message([thinking, { type: 'tool_use', id: 'a', name: 'note', input: {} }], 'tool_use')],
    ...keptOutOfTheTrace,
    check({ requests, trace }) {
      expect(sentBack(requests).content[0]).toEqual(thinking);
      expect(JSON.stringify(trace)).not.toContain('ada@');
    },
  },
  'optional arguments under the Responses API': {
    api: 'responses',
    replies: [],
    ...ofAgents,
    gateway: false,
    check: ({ requests }) => expect(requests[0].body.tools).toMatchObject([{ name: 'note', strict: false }]),
  },
};

const warns = (words) => ({
  replies: [],
  ends: 'answered',
  check: ({ events }) =>
    expect(events('note')).toMatchObject([{ caveat: true, text: expect.stringMatching(words) }]),
});

const aSettingIsDropped = {
  'a temperature that the library discards': {
    api: 'responses',
    model: { model: 'o3', temperature: 0.2 },
    gateway: false,
    ...warns(/temperature/),
  },
  'an alias that gets 4,096 tokens': { api: 'anthropic', gateway: false, ...warns(/limited to 4096/) },
  'providerOptions for an outside agent': {
    model: { providerOptions: { reasoningEffort: 'high' } },
    loop: false,
    judge: false,
    ...warns(/providerOptions were not sent/),
  },
  'the trace shows what was sent': {
    replies: [],
    model: { temperature: 0.2, maxOutputTokens: 50 },
    ends: 'answered',
    check: ({ calls }) => expect(calls[0].sent).toMatchObject({ temperature: 0.2, max_tokens: 50 }),
  },
};

const spendingIsLost = {
  'a reply that breaks off': {
    replies: [{ text: 'Half', cut: true }],
    model: { price },
    ...retried,
    check({ calls: [broken] }) {
      expect(broken).toMatchObject({ interrupted: true, estimated: true });
      expect(broken.usd).toBeGreaterThan(0);
    },
  },
};

const aHugeReply = {
  'over the limit': {
    replies: [() => completion({ content: 'x'.repeat(5 * 2 ** 20) })],
    ends: 'permanent',
    says: /over the limit of 4 MiB/,
    check: ({ trace }) => expect(JSON.stringify(trace).length).toBeLessThan(100_000),
  },
  'streamed over the limit': {
    streams: true,
    replies: [() => stream(...Array(80).fill(chunk({ content: 'x'.repeat(2 ** 16) })), chunk({}, 'stop'))],
    ends: 'permanent',
    check: ({ trace }) => expect(JSON.stringify(trace).length).toBeLessThan(100_000),
  },
};

const lasting = { forever: true, model: { retryFor: '100ms' }, ends: 'provider' };
const page = '<!DOCTYPE html>\n<html><style>p { color: red }</style>\n<h1>Sign in to the network</h1></html>';

const theProvidersWords = {
  'a web page': {
    replies: [send(200, page, { 'content-type': 'text/html' })],
    ...lasting,
    says: /^[^<{\n]*Sign in to the network$/m,
  },
  'a 200 that holds an error': {
    replies: [send(200, { error: 'Model is loading' })],
    ...lasting,
    says: /Model is loading/,
  },
  'a 200 that holds something else': {
    replies: [send(200, { detail: 'Try /v2' })],
    ...lasting,
    says: /Try \/v2/,
  },
  'negative usage': {
    replies: [billed({ prompt_tokens: -1, completion_tokens: -1 })],
    ...costs({}, undefined, true),
    says: /^.*"prompt_tokens":-1.*$/m,
  },
};

export const providerFaults = Object.entries({
  'fault 29, an error inside a 200': anErrorInsideA200,
  'fault 30, the status misleads': theStatusMisleads,
  'fault 31, a full context': aFullContext,
  'fault 32, why a reply ended': whyAReplyEnded,
  'fault 33, usage is misread': usageIsMisread,
  'fault 34, a server is only nearly compatible': nearlyCompatible,
  'fault 35, a setting is dropped': aSettingIsDropped,
  'fault 36, spending is lost': spendingIsLost,
  'fault 46, a huge reply': aHugeReply,
  "fault 48, the provider's own words": theProvidersWords,
}).flatMap(([fault, rows]) =>
  Object.entries(rows).map(([name, row]) => ({ name: `${fault}: ${name}`, ...row })),
);
