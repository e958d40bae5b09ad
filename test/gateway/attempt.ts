import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { outsideAgents } from '../../activities/attempt/agents/outside/index.js';
import { Meter } from '../../activities/attempt/meter.js';
import { openSandbox } from '../../adapters/sandbox/open-sandbox.js';
import { removeScratch } from '../../adapters/sandbox/scratch.js';
import { openServices } from '../../adapters/services.js';
import { Journal } from '../../adapters/store/journal.js';
import { agentName, variant as variantSchema } from '../../domain/suite/variant.js';
import { eventsOf } from '../../domain/trace/events.js';
import { Redactor } from '../../domain/trace/redactor.js';
import { totalsOf } from '../../domain/trace/totals.js';
import { scriptedModel } from '../support/scripted-model.js';

export const realKey = 'made-up-scripted-key-0123456789';
const folder = await mkdtemp(join(tmpdir(), 'retrial-gateway-'));
afterAll(() => removeScratch(folder));

const services = await openServices({
  PATH: process.env.PATH,
  XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
  RETRIAL_HOME: join(folder, '.retrial'),
  SCRIPTED_KEY: realKey,
});
let attempts = 0;

/** One try of an outside agent, in the real sandbox and on a real journal, without the workflow around it. */
export async function attempt(
  agent,
  { script, provider, model, budget, stage, sandbox, files = {}, ...variant } = {},
) {
  const scripted = script && (await scriptedModel(script));
  const models = scripted ? { main: { ...scripted.spec(provider), ...model } } : {};
  const suite = { folder, sandbox, models };
  const frozen = {};
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
    if (agent.command?.includes(path)) frozen[path] = await services.blobs.put(text);
  }
  const { signal } = new AbortController();
  const ref = { runId: 'run', case: 'case', variant: 'variant', attempt: ++attempts };
  const journal = await Journal.open(services.store, ref, new Redactor({}), signal);
  await journal.append({ type: 'try_started', worker: 'test', resumed: false });
  const workspace = await (await openSandbox(sandbox, services, { trusted: false })).open({});
  const context = {
    services,
    suite,
    journal,
    signal,
    progress() {},
    async checkDisk() {},
    variant: variantSchema.parse({
      id: 'variant',
      agent,
      model: scripted && 'main',
      files: frozen,
      ...variant,
    }),
    prompt: { system: 'Be brief.', task: 'Fix the bug.' },
    stage: { tools: [], exec: (command) => workspace.exec(command), ...stage },
  };
  const meter = new Meter({ time: '3m', ...budget }, 0, context);
  journal.clock = meter.clock;
  meter.clock.start();
  const ending = await outsideAgents[agentName(context.variant.agent)]
    .run({ ...context, meter })
    .catch((fault) => ({ fault }));
  meter.clock.stop();
  await Promise.all([workspace.close(), scripted?.close()]);
  const events = (type) => eventsOf(journal.events, type);
  return {
    ...ending,
    scripted,
    events,
    trace: journal.events,
    totals: totalsOf(journal.events),
    notes: events('note').map(({ text }) => text),
    said: () => JSON.parse(ending.answer),
  };
}
