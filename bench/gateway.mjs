// What the gateway adds to a model call. A command agent in the sandbox times its calls through the gateway,
// journal included, and the same client outside times the same calls straight to the provider.
// Usage: node scripts/build.mjs && node bench/gateway.mjs
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { run, trace } from '../dist/clients/sdk/index.js';

const gapMs = 200;

const client = `
async function time(body) {
  if (body.user === 'new') body.messages.at(-1).content += '.';
  const started = performance.now();
  const reply = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
    method: 'POST',
    headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
    body: JSON.stringify({ model: 'bench', ...body }),
  });
  if (!reply.ok) throw new Error(await reply.text());
  let first;
  for await (const _ of reply.body) first ??= performance.now() - started;
  return { first, whole: performance.now() - started };
}
const history = (kB) => [
  ...Array.from({ length: kB }, (_, n) => ({ role: n % 2 ? 'assistant' : 'user', content: 'x'.repeat(1000) })),
  { role: 'user', content: 'Go on' },
];
const shapes = [
  ['2 kB', 200, { messages: history(2) }, 'whole'],
  ['2 kB, streamed', 200, { messages: history(2), stream: true }, 'whole'],
  ['200 kB, streamed', 200, { messages: history(200), stream: true }, 'whole'],
  ['2 kB, with a new message to record', 200, { messages: history(2), user: 'new' }, 'whole'],
  ['first event of a stream that takes ${gapMs} ms', 20, { messages: history(2), stream: true, user: 'slow' }, 'first'],
];
const medians = {};
for (const [name, calls, body, measure] of shapes) {
  const times = [];
  for (let call = 0; call < calls; call++) times.push((await time(body))[measure]);
  medians[name] = times.sort((a, b) => a - b)[calls / 2];
}
console.log(JSON.stringify(medians));`;

const usage = { prompt_tokens: 100, completion_tokens: 20 };
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const word = event({ choices: [{ index: 0, delta: { content: 'word ' } }] });
const end = `${event({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage })}data: [DONE]\n\n`;

const provider = createServer({ noDelay: true }, async (request, response) => {
  const { stream, user } = JSON.parse(await text(request));
  if (!stream)
    return response.end(JSON.stringify({ choices: [{ index: 0, message: { content: 'word' } }], usage }));
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(word);
  if (user === 'slow') await sleep(gapMs);
  response.end(word.repeat(19) + end);
});
await once(provider.listen(0, '127.0.0.1'), 'listening');
const baseUrl = `http://127.0.0.1:${provider.address().port}/v1`;

const folder = mkdtempSync(join(tmpdir(), 'retrial-bench-'));
try {
  const env = { PATH: process.env.PATH, RETRIAL_HOME: join(folder, '.retrial') };
  const suite = {
    cases: new URL('../cases/bugs/zero-retries', import.meta.url).pathname,
    budget: { modelCalls: 1000 },
    models: { bench: { provider: 'openai-compatible', model: 'bench', baseUrl } },
    variants: [{ id: 'client', agent: { command: ['node', './client.mjs'] }, model: 'bench' }],
  };
  writeFileSync(join(folder, 'client.mjs'), client);
  writeFileSync(join(folder, 'suite.json'), JSON.stringify(suite));
  const straight = await execa('node', ['client.mjs'], {
    cwd: folder,
    env: { OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: 'none' },
  });
  await run(join(folder, 'suite.json'), { id: 'bench', env });
  const { events } = await trace('bench', { case: 'zero-retries', env });
  const through = JSON.parse(events.find(({ type }) => type === 'finished').answer);
  const ms = (value) => Number(value.toFixed(2));
  console.table(
    Object.entries(JSON.parse(straight.stdout)).map(([request, direct]) => ({
      request,
      'direct, median ms': ms(direct),
      'gateway, median ms': ms(through[request]),
      added: ms(through[request] - direct),
    })),
  );
  console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
} finally {
  provider.close();
  rmSync(folder, { recursive: true, force: true });
}
