import { expect, it } from 'vitest';
import { conversationOf, nextMove } from '../../activities/attempt/agents/loop/conversation.js';
import { protocolOf } from '../../activities/attempt/agents/loop/protocol.js';
import { keptEvents } from '../../domain/forks/kept-events.js';
import { gistOf } from '../../domain/trace/gist.js';
import { totalsOf } from '../../domain/trace/totals.js';

it.each([
  ['==== 3 passed in 0.52s ====', '=== 3 passed in 12.07s ==='],
  ['ok 1\n  duration_ms: 1.93', 'ok 1\n  duration_ms: 22.4'],
  ['✓ adds (12 ms)', '✓ adds'],
  ['real\t0m0.004s', 'real\t1m2.110s'],
  ['-rw-r--r-- 1 me 4 Mar  3 09:15 a', '-rw-r--r-- 1 me 4 Dec 29 17:02 a'],
  ['2026-03-03T09:15:00.120Z started', '2026-12-29T17:02:31.004Z started'],
  ['wrote /tmp/tmp.k2Jx/out', 'wrote /tmp/tmp.9aQb/out'],
  ['<Job at 0x7f3a2c0d1e50>', '<Job at 0x7f11aa003b20>'],
  ['a.py\nb.py', 'b.py\na.py'],
])('a replay of %j may give %j', (first, again) => {
  expect(gistOf({ output: again })).toBe(gistOf({ output: first }));
});

it.each([
  ['3 passed in 0.5s', '2 passed in 0.5s'],
  ['1767000000123', '1767000000456'],
  ['a.py:12: bad', 'a.py:13: bad'],
  ['a.py', 'a.py\nb.py'],
])('a replay of %j may not give %j', (first, again) => {
  expect(gistOf({ output: again })).not.toBe(gistOf({ output: first }));
});

const signed = { anthropic: { signature: 'only-claude-reads-this' } };
const call = (id, more = {}) => ({
  type: 'model_call',
  text: '',
  tokens: { input: 100, output: 10, cacheRead: 0, cacheWrite: 0 },
  usd: 1,
  toolCalls: [{ id, name: 'shell', input: {} }],
  message: {
    role: 'assistant',
    echo: { ofMessage: { reasoning_details: 'only-claude-reads-this' }, ofCalls: [] },
    content: [
      { type: 'reasoning', text: 'Hm.', providerOptions: signed },
      { type: 'tool-call', toolCallId: id, toolName: 'shell', input: {}, providerOptions: signed },
    ],
  },
  ...more,
});
const result = (callId, output) => ({ type: 'tool_result', callId, name: 'shell', output, isError: false });
const trace = [
  { type: 'try_started', resumed: false },
  call('lost'),
  { type: 'try_started', resumed: false },
  { type: 'prompt', role: 'system', text: 'Be good.' },
  { type: 'prompt', role: 'user', text: 'Fix it.' },
  call('cut', { interrupted: true }),
  call('functions.shell:0'),
  result('functions.shell:0', 'one'),
  call('functions.shell:0'),
  result('functions.shell:0', 'two'),
  call('last'),
].map((event, seq) => ({ ...event, seq, clockMs: seq }));
const sent = (events) => conversationOf(events, protocolOf({}), new Map());

it('keeps only the calls that were acted on, with their results and their time, and bills none', () => {
  const kept = keptEvents(trace, { at: 2 });
  expect(sent(kept).map(({ role }) => role)).toEqual([
    'system',
    'user',
    'assistant',
    'tool',
    'assistant',
    'tool',
  ]);
  expect(nextMove(kept)).toEqual({ type: 'ask' });
  expect(JSON.stringify(sent(kept))).toContain('only-claude-reads-this');
  expect(totalsOf([...kept, { ...call('new'), clockMs: 20 }])).toMatchObject({
    agent: { calls: 1, usd: 1, replayed: 100 },
    ms: 20,
  });
});

it('sends another model nothing that only the first can read, and ids that any provider takes', () => {
  const text = JSON.stringify(sent(keptEvents(trace, { at: 2, newModel: true })));
  expect(text).not.toMatch(/only-claude|reasoning|functions\./);
  expect(text.match(/call0000\d/g)).toEqual(['call00001', 'call00001', 'call00002', 'call00002']);
});

it('sends a new prompt where the old one stood', () => {
  const replacement = { type: 'prompt', role: 'system', text: 'Be better.', replaces: true };
  const messages = sent([...keptEvents(trace, { at: 1 }), replacement]);
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool']);
  expect(messages[0].content).toBe('Be better.');
});
