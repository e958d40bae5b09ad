import { afterEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { completionsUrl, remoteOf } from '../../../domain/agents/remote.js';
import { lacksPrograms } from '../../support/programs.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { attempt, realKey } from './attempt.js';

const echo = {
  name: 'echo',
  description: 'Echoes',
  input: z.object({ text: z.string() }),
  run: async ({ text }) => ({ output: text }),
};
const calling = () => ({ toolCalls: [{ name: 'echo', input: { text: 'ping' } }] });
let server;
afterEach(() => server?.close());

async function askRemote(script, options = {}, budget = {}) {
  server = await scriptedModel(script);
  const remote = { url: server.url, target: 'theirs', apiKeyEnv: 'SCRIPTED_KEY', ...options };
  return attempt({ remote }, { budget, environment: { tools: [echo] } });
}

describe.skipIf(lacksPrograms('bwrap'))('a remote agent', () => {
  test("works through Retrial's tools, and the report is told what was not observed", async () => {
    const { answer, events, totals } = await askRemote(({ turn, messages }) =>
      turn === 0 ? calling() : { text: `Heard ${messages.at(-1).text}` },
    );
    expect(answer).toBe('Heard ping');
    expect(server.requests[0]).toMatchObject({
      path: '/v1/chat/completions',
      model: 'theirs',
      system: 'Be brief.',
      tools: ['echo'],
      headers: { authorization: `Bearer ${realKey}` },
    });
    expect(events('note')).toMatchObject([{ caveat: true, text: expect.stringContaining('Not observed') }]);
    expect(totals.agent).toMatchObject({ ...server.billed, usd: null });
  });

  test('that ignores the tools is flagged', async () => {
    expect((await askRemote(() => ({ text: 'Done' }))).notes[1]).toContain("used none of Retrial's tools");
  });

  test('is offered no tools where the suite says so', async () => {
    await askRemote(() => ({ text: 'Done' }), { tools: false });
    expect(server.requests[0].body).not.toHaveProperty('tools');
  });

  test.each([
    ['modelCalls', 2, calling],
    ['toolCalls', 2, calling],
    ['time', '200ms', () => new Promise(() => {})],
  ])('is stopped at its %s budget', async (name, amount, script) => {
    expect((await askRemote(script, {}, { [name]: amount })).stop).toMatchObject({ budget: name });
  });

  test('that fails in mid-work is not asked again on the same environment', async () => {
    expect((await askRemote(() => ({ status: 502 }))).fault).toMatchObject({ kind: 'infrastructure' });
    expect(server.requests).toHaveLength(1);
  });

  test('that refuses the token names its variable', async () => {
    const { fault } = await askRemote(() => ({ status: 401 }));
    expect(fault).toMatchObject({ kind: 'credentials', message: expect.stringContaining('SCRIPTED_KEY') });
  });
});

test("openclaw and hermes read the variables of k8s-ai-bench's bridge", () => {
  const url = 'http://127.0.0.1:8642';
  expect(
    remoteOf('openclaw', { OPENCLAW_API_URL: ` ${url} `, OPENCLAW_GATEWAY_TOKEN: 'made-up' }),
  ).toMatchObject({
    url,
    target: 'openclaw/default',
    apiKeyEnv: 'OPENCLAW_GATEWAY_TOKEN',
  });
  expect(remoteOf('hermes', { HERMES_BASE_URL: url })).toMatchObject({ url, target: 'hermes-agent' });
  expect(() => remoteOf('hermes', {})).toThrow('HERMES_BASE_URL is not set');
});

test.each(['', '/', '/v1', '/v1/', '/v1/chat/completions'])(
  'an address that ends in "%s" is completed',
  (end) => {
    expect(completionsUrl(`http://127.0.0.1:8642${end}`)).toBe('http://127.0.0.1:8642/v1/chat/completions');
  },
);
