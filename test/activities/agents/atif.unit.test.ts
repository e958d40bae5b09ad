import { expect, test } from 'vitest';
import { trajectoryOf } from '../../../domain/gateway/atif.js';

const ref = { runId: 'r', case: 'c', variant: 'v', attempt: 1 };
const agent = { name: 'codex', version: '1.2.3', model: 'm', observed: true };
const start = { type: 'try_started', resumed: false };
const prompt = { type: 'prompt', role: 'user', text: 'Fix it' };
const tokens = { input: 100, output: 10, cacheRead: 40, cacheWrite: 20 };
const reply = (text, ...toolCalls) => ({ type: 'model_call', model: 'm', text, toolCalls, tokens, usd: 0.5 });
const result = (callId, output) => ({ type: 'tool_result', callId, name: 'ls', input: {}, output });
const finished = (answer) => ({ type: 'finished', answer });

function exported(...events) {
  const trace = events.map((event) => ({ at: '2026-01-01T00:00:00.000Z', ...event }));
  const trajectory = trajectoryOf(ref, agent, trace, { outcome: 'pass' });
  return trajectory && JSON.parse(JSON.stringify(trajectory));
}

test('a reply, its tool calls and their results make one step, in whatever order the results came', () => {
  const calls = ['a', 'b'].map((id) => ({ id, name: 'ls', input: { id } }));
  const { steps } = exported(
    start,
    prompt,
    reply('', ...calls),
    result('b', 'B'),
    reply('Done'),
    result('a', 'A'),
    finished('Done'),
  );
  expect(steps.map(({ step_id, source }) => `${step_id} ${source}`)).toEqual([
    '1 user',
    '2 agent',
    '3 agent',
  ]);
  expect(steps[1]).toMatchObject({
    tool_calls: [{ tool_call_id: 'a', function_name: 'ls', arguments: { id: 'a' } }, { tool_call_id: 'b' }],
    observation: {
      results: [
        { source_call_id: 'b', content: 'B' },
        { source_call_id: 'a', content: 'A' },
      ],
    },
    metrics: {
      prompt_tokens: 100,
      cached_tokens: 40,
      cost_usd: 0.5,
      extra: { cache_creation_input_tokens: 20 },
    },
    llm_call_count: 1,
  });
});

test('a tool call that no model made is a step with no inference and no metrics', () => {
  const [, step, answer] = exported(start, prompt, result('x', 'X'), finished('Done')).steps;
  expect(step).toMatchObject({ source: 'agent', llm_call_count: 0, tool_calls: [{ tool_call_id: 'x' }] });
  expect(step).not.toHaveProperty('metrics');
  expect(answer).toMatchObject({ source: 'agent', message: 'Done' });
});

test('arguments are an object even for a free-form tool', () => {
  const { steps } = exported(start, reply('', { id: 'a', name: 'apply_patch', input: '*** Begin' }));
  expect(steps[0].tool_calls[0].arguments).toEqual({ input: '*** Begin' });
});

test('a lost try is left out, so the totals are the sum of the steps', () => {
  const { steps, final_metrics } = exported(start, prompt, reply('Lost'), start, prompt, reply('Kept'));
  expect(steps.map(({ message }) => message)).toEqual(['Fix it', 'Kept']);
  expect(final_metrics).toMatchObject({ total_prompt_tokens: 100, total_cost_usd: 0.5, total_steps: 2 });
});

test('an unknown cost is left out, not given as zero', () => {
  expect(exported(start, { ...reply('Hi'), usd: null }).final_metrics).not.toHaveProperty('total_cost_usd');
});

test('an attempt whose agent never started has no trajectory', () => {
  expect(exported(start)).toBeUndefined();
});
