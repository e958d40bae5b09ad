import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { attempt } from '../../activities/agents/attempt.js';
import { nodeAgent } from '../../activities/agents/node-agent.js';
import { lacksPrograms } from '../../support/programs.js';
import { providerFaults } from './provider-faults.js';
import { verdict } from './wire.js';

const apis = {
  chat: { provider: 'openai-compatible', path: '/v1/chat/completions' },
  responses: {
    provider: 'openai',
    model: { api: 'responses' },
    path: '/v1/responses',
    body: { input: 'Hello' },
  },
  anthropic: { provider: 'anthropic', path: '/v1/messages' },
  gemini: {
    provider: 'google',
    path: '/v1beta/models/scripted:generateContent',
    body: { contents: [{ parts: [{ text: 'Hello' }] }] },
  },
};

const note = {
  name: 'note',
  description: 'Notes something',
  input: z.object({ text: z.string().optional() }),
  run: async () => ({ output: 'Noted' }),
};

/** Asks until a reply calls no tool, sends each reply back as it came, and fails on an error. It never retries. */
const outsideAgent = ({ path, body }, stream) =>
  nodeAgent(`
    const body = { ...${body ? JSON.stringify(body) : 'hello'}, ...${JSON.stringify({ stream })} };
    const seen = [];
    do {
      const reply = await ask(body, '${path}');
      seen.push(await reply.text());
      if (!reply.ok || seen.at(-1).includes('response.failed')) process.exit(1);
      const whole = body.stream ? {} : JSON.parse(seen.at(-1));
      body.messages?.push(whole.choices?.[0].message ?? { role: 'assistant', content: whole.content ?? '' });
    } while (seen.at(-1).includes('"note"'));
    say(seen);`);

async function judge(ask) {
  const schema = z.object({ ok: z.boolean() });
  const answer = await ask({ model: 'main', purpose: 'test', system: 'Judge.', prompt: 'Is it?', schema });
  return { stop: { reason: answer ? 'answered' : 'unscored' } };
}

describe.skipIf(lacksPrograms('bwrap')).each(['loop', 'gateway', 'judge'])('%s', (caller) => {
  test.concurrent.each(providerFaults.filter((row) => row[caller] !== false).map((row) => [row.name, row]))(
    '%s',
    async (_, row) => {
      const api = apis[row.api ?? 'chat'];
      const work = row.afterWork && caller !== 'judge' ? [{ toolCalls: [{ name: 'note', input: {} }] }] : [];
      const replies = [...work, ...row.replies];
      const askedAt = [];
      const script = (request) => {
        const next =
          replies[askedAt.push(performance.now()) - 1] ?? (row.forever ? replies.at(-1) : { text: verdict });
        return typeof next === 'function' ? next(request) : next;
      };
      const agent = { loop: 'loop', gateway: outsideAgent(api, row.streams), judge }[caller];
      const ran = await attempt(agent, {
        script,
        provider: api.provider,
        model: { ...api.model, ...row.model },
        budget: { modelCalls: 20, ...row.budget },
        redact: row.redact,
        environment: { tools: caller === 'loop' ? [note] : [] },
      });
      const { fault, stop, events, notes, scripted } = ran;
      const calls = events(caller === 'judge' ? 'judge_call' : 'model_call');
      const words = [fault?.message, ...notes, ...events('wait').map(({ reason }) => reason)].join('\n');

      const ends = (caller === 'judge' && row.judge) || row.ends;
      if (ends) expect(fault ? fault.kind : stop.reason, words).toBe(ends);
      if (row.requests) expect(scripted.requests).toHaveLength(work.length + row.requests);
      // A judge has no clock, so its waits are shown as progress and not journalled.
      const showsWords = caller !== 'judge' || !row.waits;
      if (row.waits !== undefined && showsWords) expect(events('wait')).toHaveLength(row.waits);
      if (row.says && showsWords) expect(words).toMatch(row.says);
      if (row.lastReply) {
        expect(calls.at(-1).finishReason).toBe(row.lastReply);
        if (caller !== 'judge') expect(stop.lastReply).toBe(row.lastReply);
        if (caller === 'loop') expect(ran.answer).toBe('');
        if (caller !== 'gateway')
          expect(scripted.requests[1].messages.at(-1).text).toMatch(/cut|refused|malformed/);
      }
      const seen = caller === 'gateway' && ran.answer ? ran.said() : undefined;
      row.check?.({ ...ran, calls, askedAt, seen, requests: scripted.requests });
    },
  );
});
