import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { agentFor } from '../../../activities/attempt/agents/registry.js';
import { Meter } from '../../../activities/attempt/meter.js';
import { judgeFor } from '../../../activities/grade/judge.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import { removeScratch } from '../../../adapters/sandbox/scratch.js';
import { openServices } from '../../../adapters/services.js';
import { Journal } from '../../../adapters/store/journal.js';
import { storedVariant } from '../../../domain/suite/variant.js';
import { eventsOf } from '../../../domain/trace/events.js';
import { Redactor } from '../../../domain/trace/redactor.js';
import { totalsOf } from '../../../domain/trace/totals.js';
import { scriptedModel } from '../../support/scripted-model.js';

export const realKey = 'made-up-scripted-key-0123456789';
const folder = await mkdtemp(join(tmpdir(), 'retrial-gateway-'));
afterAll(() => removeScratch(folder));

const shared = await openServices({
  PATH: process.env.PATH,
  XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
  RETRIAL_HOME: join(folder, '.retrial'),
  SCRIPTED_KEY: realKey,
});
let attempts = 0;

/**
 * One try of an agent, in the real sandbox and on a real journal, without the workflow around it.
 * `agent` may be a function instead, which is given a judge to ask. `before` prepares the journal.
 */
export async function attempt(
  agent,
  {
    script,
    provider,
    model,
    suiteModels,
    budget,
    environment,
    sandbox,
    files = {},
    env,
    redact,
    before,
    signal = new AbortController().signal,
    ...variant
  } = {},
) {
  const services = { ...shared, env: { ...shared.env, ...env } };
  const scripted = script && (await scriptedModel(script));
  const models =
    suiteModels ?? (scripted || model ? { main: { ...scripted?.spec(provider), ...model } } : {});
  const suite = { folder, sandbox, models, redact };
  const frozen = {};
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
    if (agent.command?.includes(path)) frozen[path] = await services.blobs.put(text);
  }
  const ref = { runId: 'run', case: 'case', variant: 'variant', attempt: ++attempts };
  const journal = await Journal.open(services.store, ref, new Redactor(services.env, suite), signal);
  await journal.append({ type: 'try_started', worker: 'test', resumed: false });
  const prompt = { system: 'Be brief.', task: 'Fix the bug.' };
  const isJudge = typeof agent === 'function';
  if (agent === 'loop') await journal.append({ type: 'prompt', role: 'user', text: prompt.task });
  await before?.(journal, () => Journal.open(services.store, ref, new Redactor({}), signal));
  const inProcess = isJudge || agent === 'loop';
  const started = inProcess
    ? undefined
    : await (await openSandboxProvider(sandbox, services, { trusted: false })).start({});
  const context = {
    services,
    suite,
    ref,
    journal,
    signal,
    draining: new AbortController().signal,
    progress() {},
    async checkDisk() {},
    variant: storedVariant().parse({
      id: 'variant',
      agent: isJudge ? 'loop' : agent,
      model: models.main && 'main',
      files: frozen,
      ...variant,
    }),
    prompt,
    environment: {
      tools: [],
      exec: (command) => started.exec(command),
      endProcesses: () => started.endProcesses(),
      ...environment,
    },
  };
  const meter = new Meter({ time: '3m', ...budget }, 0, context);
  journal.clock = meter.clock;
  const runner = await agentFor(context.variant, {});
  meter.clock.start();
  const ending = await (isJudge ? agent(judgeFor(context)) : runner.run({ ...context, meter })).catch(
    (fault) => ({ fault }),
  );
  meter.clock.stop();
  await Promise.all([started?.stop(), scripted?.close()]);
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
