// node bench/peers/compare.mjs whole|first|killed|questions [--rounds 3] [--promptfoo PROGRAM] [--inspect PROGRAM] [--cache]
// Gives Retrial, and each peer whose program is named, the same job. Install the peers outside the project.
// `first` is `whole` with no earlier run for Retrial to learn from.
// With --cache the peers keep every model reply on disk, which an agent of theirs does only if told to.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { harnesses } from './harnesses.mjs';
import { instantModel, slowModel, sum, tasks } from './work.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '3' },
    promptfoo: { type: 'string' },
    inspect: { type: 'string' },
    cache: { type: 'boolean' },
  },
});
const names = Object.keys(harnesses).filter((name) => name === 'retrial' || values[name]);
const root = mkdtempSync(join(tmpdir(), 'retrial-bench-'));

const job = { ids: tasks.map(({ id }) => id), attempts: 5, concurrency: 32 };
const modelSeconds = job.attempts * sum(tasks, ({ seconds }) => seconds);
const idealSeconds = modelSeconds / job.concurrency;
/** Jobs that wait for a model need little CPU, so they run side by side, each started once the last is up. */
const staggerMs = 20_000;

function commandsFor(name, work, id) {
  const setting = {
    program: values[name],
    dir: mode === 'first' ? join(root, id) : root,
    id,
    cache: values.cache,
  };
  const { files, env, ...commands } = harnesses[name](work, setting);
  const cwd = mkdtempSync(join(root, `${name}-`));
  for (const [file, text] of Object.entries(files)) writeFileSync(join(cwd, file), text);
  const { PATH, HOME } = process.env;
  const options = { cwd, env: { PATH, HOME, ...env }, extendEnv: false, detached: true, stdin: 'ignore' };
  return (which) => execa(commands[which][0], commands[which].slice(1).map(String), options);
}

async function secondsOf(command) {
  return (await command).durationMs / 1000;
}

async function withModel(name, id, measure) {
  const { model, calls } = await slowModel();
  const start = commandsFor(name, { ...job, baseUrl: `${model.url}/v1` }, id);
  const figures = await measure(start, calls).finally(() => model.close());
  const paidTwice = sum(calls, ({ seconds }) => seconds) - modelSeconds;
  if (paidTwice < -0.001) throw new Error(`${name} left ${-paidTwice} s of the work undone`);
  return { ...figures, 'model s paid twice': Math.abs(paidTwice), 'most calls at once': model.peak };
}

const whole = (name, id) =>
  withModel(name, id, async (start) => {
    const seconds = await secondsOf(start('run'));
    return { 'wall s': seconds, 'of the ideal': seconds / idealSeconds };
  });

const killed = (name, id) =>
  withModel(name, id, async (start, calls) => {
    const secondsOfCalls = (answered) =>
      sum(calls, (call) => (call.answered === answered ? call.seconds : 0));
    const first = start('run');
    while (first.exitCode === null && secondsOfCalls(true) < modelSeconds / 2) await sleep(100);
    process.kill(-first.pid, 'SIGKILL');
    const inFlight = secondsOfCalls(false);
    const before = await secondsOf(first.catch((error) => error));
    return { 'wall s': before + (await secondsOf(start('resume'))), 'model s in flight': inFlight };
  });

async function questions(name, id) {
  const model = await instantModel();
  const ids = Array.from({ length: 5000 }, (_, at) => `c${at}`);
  const work = { ...job, ids, attempts: 1, oneCall: true, baseUrl: `${model.url}/v1` };
  const seconds = await secondsOf(commandsFor(name, work, id)('run')).finally(() => model.close());
  if (model.billed.calls !== ids.length) throw new Error(`${name} made ${model.billed.calls} calls`);
  return { 'wall s': seconds, 'attempts a second': ids.length / seconds };
}

const [mode] = positionals;
const measure = { whole, first: whole, killed, questions }[mode];
const rounds = Object.fromEntries(names.map((name) => [name, []]));

async function record(name, round) {
  const figures = await measure(name, `round${round}`);
  console.error(name, JSON.stringify(figures));
  rounds[name].push(figures);
}

function medians(rows) {
  const median = (key) => rows.map((row) => row[key]).sort((a, b) => a - b)[rows.length >> 1];
  return Object.fromEntries(Object.keys(rows[0]).map((key) => [key, Number(median(key).toFixed(3))]));
}

if (mode === 'whole' || mode === 'killed')
  console.log('Retrial, with nothing to learn from:', await whole('retrial', 'earlier'));
for (let round = 0; round < Number(values.rounds); round++) {
  if (measure === questions) for (const name of names) await record(name, round);
  else await Promise.all(names.map((name, at) => sleep(at * staggerMs).then(() => record(name, round))));
}
console.log(`Medians. The ideal is ${idealSeconds.toFixed(1)} s. Load ${loadavg()[1].toFixed(1)}`);
console.table(Object.fromEntries(names.map((name) => [name, medians(rounds[name])])));
rmSync(root, { recursive: true });
