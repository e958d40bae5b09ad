import { describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { attempt } from './attempt.js';
import { nodeAgent } from './node-agent.js';

const script = () => ({ text: 'Hi' });

describe.skipIf(lacksPrograms('bwrap'))('the gateway', () => {
  test('refuses and records bad requests, and serves the next good one', async () => {
    const agent = nodeAgent(`
      const replies = [
        await ask('{"model": '),
        await ask([]),
        await ask({ messages: 'Hello' }),
        await ask({ ...hello, stream: true, stream_options: 7 }),
        await ask({ ...hello, tools: [{ type: 'web_search' }] }),
        await ask({ ...hello, padding: 'x'.repeat(33 * 2 ** 20) }),
        await ask(hello, '/v1/files'),
        await ask(hello, '/v1beta/models/other:generateContent'),
        await ask(),
      ];
      say(replies.map((reply) => reply.status));`);
    const { said, scripted, notes, stop } = await attempt(agent, { script });
    expect(said()).toEqual([400, 400, 400, 400, 400, 413, 404, 404, 200]);
    expect(scripted.requests).toHaveLength(1);
    expect(stop).toEqual({ reason: 'answered' });
    for (const cause of ['not a JSON object', 'messages', 'web_search', 'over 32 MiB', 'POST /v1/files']) {
      expect(notes.join('\n')).toContain(cause);
    }
  });

  test('keeps only so many notes of an agent that errs without end', async () => {
    const agent = nodeAgent(`for (let n = 0; n < 100; n++) await (await ask(hello, '/v1/path-' + n)).text()`);
    expect((await attempt(agent, { script })).notes).toHaveLength(20);
  });

  test('cuts a flood of messages to one prompt of bounded length', async () => {
    const agent = nodeAgent(`
      const messages = Array.from({ length: 5000 }, (_, n) => ({ role: 'user', content: n + 'x'.repeat(500) }));
      await ask({ messages });`);
    const prompts = (await attempt(agent, { script })).events('prompt');
    expect(prompts).toHaveLength(1);
    expect(prompts[0].text.slice(2 ** 20)).toMatch(/^\n\[\.\.\. \d+ characters cut \.\.\.\]$/);
  });

  test('lists the pinned model alone', async () => {
    const agent = nodeAgent(
      `say(await (await fetch(origin + '/v1/models', { headers: { 'x-api-key': key } })).json())`,
    );
    expect((await attempt(agent, { script })).said().data).toMatchObject([{ id: 'scripted' }]);
  });

  test('refuses the stand-in key of another attempt, even one that is still running', async () => {
    let lend;
    const lent = new Promise((resolve) => {
      lend = resolve;
    });
    const borrower = lent.then((key) =>
      attempt(nodeAgent(`say((await ask(hello, undefined, { authorization: 'Bearer ${key}' })).status)`), {
        script,
      }),
    );
    const lender = await attempt(nodeAgent(`say((await ask({ ...hello, user: key })).status)`), {
      script({ body }) {
        lend(body.user);
        return borrower.then(script);
      },
    });
    const { said, scripted, notes } = await borrower;
    expect([lender.said(), said()]).toEqual([200, 401]);
    expect(scripted.requests).toEqual([]);
    expect(notes).toEqual([expect.stringContaining("without this attempt's key")]);
  });
});
