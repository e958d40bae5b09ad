import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { failuresOf } from '../../../domain/report/failures.js';
import { Redactor } from '../../../domain/trace/redactor.js';
import { attempt } from '../../activities/agents/attempt.js';
import { nodeAgent } from '../../activities/agents/node-agent.js';
import { lacksPrograms } from '../../support/programs.js';

const model = { price: { input: 1000, output: 0 } };
const forever = () => ({ toolCalls: [{ name: 'ls', input: {} }] });
const tokens = { input: 100, output: 10, cacheRead: 0, cacheWrite: 0 };
const message = { role: 'assistant', content: [] };
const paid = {
  type: 'model_call',
  model: 'scripted',
  text: '',
  toolCalls: [],
  tokens,
  usd: 0.1,
  ms: 1,
  message,
};
const task = { type: 'prompt', role: 'user', text: 'Go on.' };
const nextTry = (resumed) => ({ type: 'try_started', worker: 'test', resumed });

describe.each([
  ['tokens', 220],
  ['usd', 0.2],
])('a %s budget of two calls', (name, amount) => {
  const options = { script: forever, model, budget: { [name]: amount } };

  test.each([
    ['goes on from the journal keeps the count', true, 1],
    ['starts again gets the whole budget', false, 2],
  ])('fault 13, usage resets: a try that %s', async (_, resumed, requests) => {
    const before = (journal) =>
      Promise.all([paid, nextTry(resumed), task].map((event) => journal.append(event)));
    const { scripted, totals, stop } = await attempt('loop', { ...options, before });
    expect(scripted.requests).toHaveLength(requests);
    expect(totals.agent.input).toBe(100 + requests * 100);
    expect(stop).toMatchObject({ budget: name });
  });

  test('counts a reply that reached an earlier try late', async () => {
    async function before(journal, open) {
      const zombie = await open();
      await journal.append(nextTry(true));
      await expect(zombie.append(paid)).rejects.toThrow('taken over');
    }
    expect((await attempt('loop', { ...options, before })).scripted.requests).toHaveLength(1);
  });
});

test.skipIf(lacksPrograms('bwrap')).each([
  ['the gateway', nodeAgent('await ask()'), 'model_call'],
  ['the built-in agent', 'loop', 'model_call'],
  [
    'a judge',
    (ask) =>
      ask({ model: 'main', purpose: 'test', system: 'Judge.', prompt: 'Is it?', schema: z.object({}) }),
    'judge_call',
  ],
])(
  'fault 36, spending is lost: a call that is cancelled in %s is journalled as an estimate',
  async (_, caller, type) => {
    const cancel = new AbortController();
    const script = () => {
      cancel.abort(new Error('Cancelled'));
      return new Promise(() => {});
    };
    const { fault, events } = await attempt(caller, {
      script,
      model,
      signal: cancel.signal,
    });
    expect(fault.message).toBe('Cancelled');
    expect(events(type)).toMatchObject([{ interrupted: true, unanswered: true, estimated: true }]);
    expect(events(type)[0].usd).toBeGreaterThan(0);
  },
);

test('fault 34: after a crash, signed thinking that redaction changed is not sent back', async () => {
  const providerOptions = { anthropic: { signature: 'c2lnbmVk' } };
  const content = [
    { type: 'reasoning', text: 'Ask ada@example.com', providerOptions },
    { type: 'text', text: 'Asking.' },
  ];
  const reply = { ...paid, message: { role: 'assistant', content } };
  const { scripted } = await attempt('loop', {
    script: () => ({ text: 'Done' }),
    provider: 'anthropic',
    redact: ['\\w+@example\\.com'],
    before: (journal) => Promise.all([reply, task, nextTry(true)].map((event) => journal.append(event))),
  });
  expect(scripted.requests[0].body.messages[1].content).toEqual([{ type: 'text', text: 'Asking.' }]);
});

test('fault 32: "why it failed" names the cause of a last reply that was no answer', () => {
  const stop = { reason: 'answered', lastReply: 'length', detail: "the model's last reply was cut" };
  const agent = { ...tokens, calls: 1, replayed: 0, usd: 0 };
  const results = [{ case: 'a', variant: 'v', attempt: 1, outcome: 'fail', reason: 'No patch', stop, agent }];
  const { charts, attempts } = failuresOf({
    run: { suite: { variants: [{ id: 'v' }] }, cases: [] },
    results,
  });
  expect(charts.find(({ id }) => id === 'last-replies').rows[0].bars[0].attempts).toEqual([0]);
  expect(attempts[0].reason).toBe("the model's last reply was cut: No patch");
});

test("a secret that is used as an object's key is redacted", () => {
  const secret = 'made-up-0123456789';
  const redactor = new Redactor({ SOME_KEY: secret });
  const keyed = { nested: [{ [`Bearer ${secret}`]: 1 }] };
  const events = [
    { ...paid, toolCalls: [{ id: 'a', name: 'shell', input: keyed }], sent: keyed },
    { type: 'tool_result', name: 'query', input: keyed, facts: keyed, output: '' },
    { type: 'finished', answer: '', stop: { reason: 'answered' }, evidence: keyed },
  ];
  const stored = JSON.stringify(events.map((event) => redactor.event(event, ['shell'])));
  expect(stored).not.toContain(secret);
  expect(stored.match(/"Bearer \[redacted\]":1/g)).toHaveLength(5);
});
