import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { attempt, realKey } from './attempt.js';
import { nodeAgent } from './node-agent.js';

const hi = () => ({ text: 'Hi' });
const slowly = () => sleep(100).then(hi);
const inTurn = nodeAgent(`
  const statuses = [];
  for (let call = 0; call < 10; call++) statuses.push((await ask()).status);
  say(statuses);`);
const atOnce = nodeAgent(
  `say((await Promise.all(Array.from({ length: 10 }, () => ask()))).map((r) => r.status))`,
);
const once = nodeAgent(
  `const reply = await ask(); say([reply.status, await reply.text()]); process.exit(+!reply.ok)`,
);
const replies =
  (...list) =>
  () =>
    list.length > 1 ? list.shift() : list[0];

describe.skipIf(lacksPrograms('bwrap'))("the gateway's limits", () => {
  test.each([
    ['in turn', inTurn],
    ['at once', atOnce],
  ])('ten calls %s under a budget of three reach the model three times', async (_, agent) => {
    const { said, scripted, stop } = await attempt(agent, { script: slowly, budget: { modelCalls: 3 } });
    expect(scripted.requests).toHaveLength(3);
    expect(said().sort()).toEqual([200, 200, 200, ...Array(7).fill(402)]);
    expect(stop).toMatchObject({ reason: 'budget', budget: 'modelCalls' });
  });

  test.each([
    ['tokens', 200],
    ['usd', 0.0002],
  ])('parallel calls overshoot a %s budget by no more than one call', async (name, amount) => {
    const model = { price: { input: 1, output: 1 } };
    const { scripted, stop } = await attempt(atOnce, { script: slowly, model, budget: { [name]: amount } });
    expect(scripted.requests).toHaveLength(2);
    expect(stop).toMatchObject({ budget: name });
  });

  test('an agent that spends its budget exactly has answered', async () => {
    expect((await attempt(once, { script: hi, budget: { modelCalls: 1 } })).stop).toEqual({
      reason: 'answered',
    });
  });

  test('an agent that keeps asking after its budget is ended', async () => {
    const agent = nodeAgent(
      'for (;;) await (await ask()).text().then(() => new Promise((r) => setTimeout(r, 50)))',
    );
    const { stop, scripted } = await attempt(agent, { script: hi, budget: { modelCalls: 1 } });
    expect(stop).toMatchObject({ budget: 'modelCalls' });
    expect(scripted.requests).toHaveLength(1);
  });

  test('a tool call over the budget never reaches the agent', async () => {
    const script = () => ({ toolCalls: ['first', 'second'].map((name) => ({ name, input: {} })) });
    const agent = nodeAgent(
      `for await (const piece of (await ask({ ...hello, stream: true })).body) process.stdout.write(piece)`,
    );
    const { answer, stop, totals } = await attempt(agent, { script, budget: { toolCalls: 1 } });
    expect(answer).not.toContain('second');
    expect(stop).toMatchObject({ budget: 'toolCalls' });
    expect(totals.agent.input).toBe(100);
  });

  test('results that are still being stored count against the budget of tool calls', async () => {
    const agent = nodeAgent(`
      const messages = [...hello.messages];
      for (;;) {
        const { message } = (await (await ask({ messages })).json()).choices[0];
        messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'a.js' });
      }`);
    const script = () => ({ toolCalls: [{ name: 'ls', input: {} }] });
    const { stop, totals } = await attempt(agent, { script, budget: { toolCalls: 3 } });
    expect(stop).toMatchObject({ budget: 'toolCalls' });
    expect(totals.toolCalls).toBe(3);
  });

  test("an attempt's parallel calls keep within its one slot of the model's limit", async () => {
    const { scripted, said } = await attempt(atOnce, { script: slowly, model: { concurrency: 4 } });
    expect(scripted.peak).toBe(1);
    expect(said()).toEqual(Array(10).fill(200));
  });

  test('time that runs out in mid-reply stops the agent, and the call is billed as an estimate', async () => {
    const script = replies(hi(), { text: 'Half', pause: new Promise(() => {}) });
    const agent = nodeAgent('await ask(); await (await ask({ ...hello, stream: true })).text()');
    const { stop, events } = await attempt(agent, { script, budget: { time: '4s' } });
    expect(stop).toMatchObject({ budget: 'time' });
    expect(events('model_call')[1]).toMatchObject({ text: 'Half', interrupted: true, estimated: true });
  });
});

describe.skipIf(lacksPrograms('bwrap'))("a provider's failure", () => {
  test("a rate limit is waited out unseen, off the agent's clock", async () => {
    const script = replies({ status: 429, headers: { 'retry-after': '5' } }, hi());
    const { said, stop, totals } = await attempt(once, { script, budget: { time: '4s' } });
    expect(said()[0]).toBe(200);
    expect(stop).toEqual({ reason: 'answered' });
    expect(totals.waitedMs).toBeGreaterThanOrEqual(5000);
  });

  test.each([
    ['a rate limit that lasts', 429, 'provider'],
    ['an outage that lasts', 503, 'provider'],
    ['a refused key', 401, 'credentials'],
    ['a refusal of the first request', 400, 'provider'],
  ])("%s is the harness's fault", async (_, status, kind) => {
    const { fault } = await attempt(once, { script: () => ({ status }), model: { retryFor: '200ms' } });
    expect(fault).toMatchObject({ kind, message: expect.stringContaining(`answered ${status}`) });
  });

  test("an agent's own timeout during a rate limit is not its failure", async () => {
    const impatient = nodeAgent('ask(); setTimeout(() => process.exit(1), 3000)');
    const script = () => ({ status: 429, headers: { 'retry-after': '1' } });
    expect((await attempt(impatient, { script })).fault).toMatchObject({ kind: 'provider' });
  });

  test('a reply that comes after the agent has given up does not make the rate limit its failure', async () => {
    const impatient = nodeAgent('await ask({ ...hello, stream: true }); process.exit(1)');
    let calls = 0;
    const script = () => (calls++ === 0 ? { status: 429 } : { text: 'Late', pause: sleep(4000) });
    expect((await attempt(impatient, { script })).fault?.message).toContain('answered 429');
  });

  test('a silent call that the agent has got past is no fault', async () => {
    const agent = nodeAgent(`
      const { request } = await import('node:http');
      const first = request(origin + '/v1/chat/completions', { method: 'POST', headers: { authorization: 'Bearer ' + key } });
      first.on('error', () => {}).end(JSON.stringify(hello));
      await new Promise((waited) => setTimeout(waited, 1000));
      first.destroy();
      say((await ask()).status);`);
    const script = replies({ raw() {} }, hi());
    const { stop, totals } = await attempt(agent, { script, model: { timeout: '4s' } });
    expect(stop).toEqual({ reason: 'answered' });
    expect(totals.waitedMs).toBe(0);
  });

  test('a refusal of every request is a fault even where the agent exits quietly, as curl does', async () => {
    const { fault } = await attempt(nodeAgent('await ask()'), { script: () => ({ status: 400 }) });
    expect(fault).toMatchObject({ kind: 'provider' });
  });

  test('an agent that waits out its time after a broken stream has not failed', async () => {
    const stuck = nodeAgent(`
      await (await ask({ ...hello, stream: true })).text().catch(() => {});
      setInterval(() => {}, 1000);`);
    const script = () => ({ text: 'Half', cut: true });
    expect((await attempt(stuck, { script, budget: { time: '8s' } })).fault).toMatchObject({
      kind: 'provider',
    });
  });

  test('an agent may fall back from an API that the provider lacks', async () => {
    const agent = nodeAgent(
      `say([(await ask({ input: 'Hello' }, '/v1/responses')).status, (await ask()).status])`,
    );
    const { said, stop } = await attempt(agent, {
      script: replies({ status: 404, error: 'Not Found' }, hi()),
    });
    expect(said()).toEqual([404, 200]);
    expect(stop).toEqual({ reason: 'answered' });
  });

  test.each([
    ['Not Found', 'provider'],
    ['The model scripted does not exist', 'credentials'],
  ])('a 404 that says "%s" is a fault of the kind %s', async (error, kind) => {
    expect((await attempt(once, { script: () => ({ status: 404, error }) })).fault).toMatchObject({ kind });
  });

  const persistent = (tries) =>
    nodeAgent(`
      for (let left = ${tries}; left > 0; left--) {
        if (await ask({ ...hello, stream: true }).then((reply) => reply.text()).catch(() => false)) break;
      }`);

  test.each([[{ cut: true }], [{ error: 'Overloaded' }]])(
    'a stream that breaks (%o) is a fault even where the agent exits quietly',
    async (how) => {
      const { fault } = await attempt(persistent(1), { script: () => ({ text: 'Half', ...how }) });
      expect(fault).toMatchObject({ kind: 'provider' });
    },
  );

  test('a broken stream that the agent gets past costs it no call, and is billed', async () => {
    const script = replies({ text: 'Half', cut: true }, hi());
    const { stop, events } = await attempt(persistent(2), { script, budget: { modelCalls: 1 } });
    expect(stop).toEqual({ reason: 'answered' });
    expect(events('model_call')).toMatchObject([{ interrupted: true, estimated: true }, { text: 'Hi' }]);
  });

  test('streams that always break end the try, however the agent persists', async () => {
    const { fault, scripted } = await attempt(persistent(99), {
      script: () => ({ text: 'Half', cut: true }),
    });
    expect(fault).toMatchObject({ kind: 'provider' });
    expect(scripted.requests).toHaveLength(6);
  });

  test("a full context is shown to the agent, without the key, and is the agent's own ending", async () => {
    const script = replies(hi(), { status: 400, error: `maximum context length exceeded for ${realKey}` });
    const twice = nodeAgent(
      'await ask(); const reply = await ask(); say([reply.status, await reply.text()])',
    );
    const { said, stop } = await attempt(twice, { script, provider: 'openai' });
    expect(said()).toEqual([400, expect.stringContaining('exceeded for [redacted]')]);
    expect(stop.reason).toBe('context_full');
  });
});
