/**
 * What a storm strikes. A workload has a `share` of the attempts, and `plan` makes a job of about that many:
 *
 * - `files`: the user's folder. `prepare` runs in it before any fault, and `command` under the faults.
 * - `steps`: the fewest model calls and downloads that `command` needs. The faults are spread over them.
 * - `reply`: the scripted model. `passes`: the outcome that is planted for an attempt.
 * - `runs`: the runs that it pays for. `conclusion`: what it finds beyond their outcomes.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { planLooks } from '../../domain/runs/looks.js';
import { withFatalStep } from '../forks/planted.js';
import { mending, repository } from '../kinds/patch/import-git/repository.js';
import { caseOf, shell, tinyCases } from '../pipeline/scene.js';
import { pricedModel } from './unruly-provider.js';

/** Of the model `main`. Twice as many attempts may be under way. */
export const modelLimit = 4;

const idsOf = (count) => Array.from({ length: count }, (_, at) => `c${String(at + 1).padStart(6, '0')}`);
const numberOf = (id) => Number(id.slice(1));
const isFixed = (id) => numberOf(id) % 3 !== 0;
const endingOf = (request) => (isFixed(caseOf(request)) ? 'ght' : 'sky');
const task = (id, expect) => ({ id, prompt: `Fix <${id}>`, expect });

/** A run of the cases in `files`, in which the model fixes two in three. */
function runOf({ name, model }, files, more = {}) {
  const suite = {
    name,
    cases: './cases',
    concurrency: modelLimit * 2,
    // A call may be held back through many faults.
    budget: { time: '2h' },
    models: { main: { ...model('main'), concurrency: modelLimit }, other: model('other') },
    variants: [{ id: 'v', model: 'main' }],
    ...more,
  };
  return {
    files: { ...files, 'suite.yaml': suite },
    command: ['run', 'suite.yaml', '--id', name, '--detach'],
    runs: [name],
    passes: (result) => isFixed(result.case),
  };
}

/** Short attempts, made in batches. One in four also asks a judge. */
function questions(size, scene) {
  const isJudged = (id) => numberOf(id) % 4 === 0;
  const check = (id) => (isJudged(id) ? { judge: 'It is right' } : { regex: isFixed(id) ? '#' : 'never' });
  const ids = idsOf(Math.max(size, 100));
  return {
    ...runOf(scene, { 'cases/all.json': ids.map((id) => task(id, check(id))) }, { judge: 'other' }),
    steps: ids.length + ids.filter(isJudged).length,
    reply: (request, model) =>
      model === 'main' ? {} : { text: JSON.stringify({ reason: 'So', meets: isFixed(caseOf(request)) }) },
  };
}

/** Two edits, of which the second needs the first. */
function patches(size, scene) {
  return {
    ...runOf(scene, tinyCases(...idsOf(size))),
    steps: size * 3,
    reply: (request) =>
      [shell('printf ri > answer.txt'), shell(`echo ${endingOf(request)} >> answer.txt`)][request.turn],
  };
}

/** Each two cases share a layer. The agent and the tests both need all of it, and the setup ignores its own failures. */
function setups(size, scene) {
  const ids = idsOf(size);
  const download = `node -e 'fetch("${scene.registryUrl}").then((reply) => reply.text()).then(console.log)'`;
  const setupOf = (id) =>
    `mkdir deps; seq 20000 > deps/first; ${download} > deps/library; echo ${Math.ceil(numberOf(id) / 2)} > ~/last`;
  const isWhole = 'grep -qx 20000 deps/first && grep -qx library deps/library && test -s ~/last';
  const files = tinyCases(...ids);
  for (const id of ids) {
    const test = { command: `${isWhole} && grep -qx right answer.txt` };
    Object.assign(files[`cases/${id}.yaml`], { setup: setupOf(id), test });
  }
  return {
    ...runOf(scene, files, { concurrency: modelLimit }),
    steps: size * 2 + Math.ceil(size / 2),
    reply: (request) => [shell(`${isWhole} && echo ri${endingOf(request)} | tee answer.txt`)][request.turn],
  };
}

/** The answer comes from a background process, which reads a file outside the workspace. */
function servers(size, scene) {
  const server = 'while read ending < /tmp/ask; do echo "$(cat ~/start)$ending" > /tmp/reply; done';
  return {
    ...runOf(scene, tinyCases(...idsOf(size))),
    steps: size * 4,
    reply: (request) =>
      [
        shell(`mkfifo /tmp/ask /tmp/reply; setsid sh -c '${server}' ${scene.marker} & echo started`),
        shell('printf ri > ~/start'),
        shell(`echo ${endingOf(request)} > /tmp/ask; tee answer.txt < /tmp/reply`),
      ][request.turn],
  };
}

/** A commit counts as an attempt. The model writes each issue. */
function imports(size) {
  const ids = idsOf(size);
  const model = `${pricedModel.provider}/${pricedModel.model}`;
  const flags = ['--test', 'sh {files}', '--model', model, '--runs', 2, '--concurrency', modelLimit];
  return {
    prepare({ dir }) {
      const app = repository(join(dir, 'app'));
      app.commit('Start', { 'tests/first.sh': 'true\n' });
      for (const id of ids) app.commit(`Fix <${id}>`, mending(id));
    },
    command: ['import', 'git', 'app', '--out', 'out', ...flags],
    runs: [],
    steps: size,
    reply: (request) => ({ text: JSON.stringify({ issue: `The script ${caseOf(request)} is missing` }) }),
    conclusion({ dir }, { cases, leftOut }) {
      const written = readdirSync(join(dir, 'out'), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .map((file) => [relative(dir, file), readFileSync(file, 'utf8').replaceAll(dir, '')]);
      const summary = `${cases.length} cases, ${leftOut.length} left out`;
      return { summary, order: cases.map(({ id }) => id), written: Object.fromEntries(written) };
    },
  };
}

/** Two of four calls are kept, and their edits are needed. Only the arm that is told to copy them passes. */
function forks(size, scene) {
  const { name } = scene;
  const each = Math.ceil((size - 1) / 2);
  const flags = ['--at', 2, '--say', 'COPY it', '--attempts', each, '--id', name, '--detach'];
  return {
    ...runOf(scene, tinyCases('c1')),
    prepare: (user) => user.json('run', 'suite.yaml', '--id', `${name}-parent`),
    command: ['fork', `${name}-parent`, 'c1', 'v', ...flags],
    runs: [`${name}-parent`, name],
    steps: each * 2 * 2,
    passes: ({ variant }) => variant === 'changed',
    reply: ({ turn, messages }) =>
      [
        shell('printf ri > part'),
        shell('echo ght >> part'),
        shell(messages.some(({ text }) => text.includes('COPY')) ? 'cp part answer.txt' : 'true'),
      ][turn],
    conclusion: (_user, _printed, { fork }) => ({
      summary: `${fork.control.passes} and ${fork.changed.passes} of ${each} pass`,
      fork,
    }),
  };
}

/** Each case has failed once, by a wrong turn at the second of three calls. Finding that takes a case 18 attempts in all. */
function explanations(size, scene) {
  const { name } = scene;
  const cases = idsOf(Math.ceil(size / 18)).map((id) => ({
    ...task(id, { equals: 'right' }),
    prompt: 'Fatal: 2',
  }));
  let errs = true;
  return {
    ...runOf(scene, { 'cases/all.json': cases }),
    async prepare(user) {
      await user.json('run', 'suite.yaml', '--id', `${name}-parent`);
      errs = false;
    },
    command: ['explain', `${name}-parent`, '--attempts', 1, '--id', name],
    runs: [`${name}-parent`, name],
    steps: cases.length * 24,
    passes: (_result, trace) => !trace.some((event) => event.name === 'wrong_turn'),
    reply: withFatalStep(3, () => errs),
    conclusion(_user, { state, steps }) {
      const found = steps.map(({ modelCalls: _calls, usd: _usd, seq: _seq, ...finding }) => finding);
      return { summary: `${state}, at step ${[...new Set(found.map(({ step }) => step))]}`, found };
    },
  };
}

/** The variants tie at the first of five looks, each passing what the other fails. After it the candidate always fails. */
function earlyStops(size, scene) {
  const perLook = Math.max(20, Math.round(size / 4));
  const ids = idsOf(perLook * 5);
  const { caseOrder } = planLooks({
    id: scene.name,
    suite: { attempts: 1 },
    cases: ids.map((id) => ({ id })),
  });
  const candidateWins = new Set(caseOrder.slice(0, perLook / 2));
  const passes = (id, model) => candidateWins.has(id) === (model === 'other');
  const variants = ['main', 'other'].map((model) => ({ id: model, model }));
  const run = runOf(scene, { 'cases/all.json': ids.map((id) => task(id, { regex: '#' })) }, { variants });
  return {
    ...run,
    command: [...run.command, '--until-decided', 'main'],
    steps: perLook * 4,
    passes: (result) => passes(result.case, result.variant),
    reply: (request, model) => (passes(caseOf(request), model) ? {} : { text: 'No' }),
    conclusion: (_user, _printed, { decision: { verdict, look, looks, gates, spared } }) => ({
      summary: `${verdict} at look ${look} of ${looks}`,
      gates,
      spared,
    }),
  };
}

/** Most attempts are questions, since one in a sandbox takes some twenty times the CPU. */
export const workloads = [
  { name: 'patches', share: 0.02, plan: patches },
  { name: 'setups', share: 0.016, plan: setups },
  { name: 'servers', share: 0.016, plan: servers },
  { name: 'imports', share: 0.012, plan: imports },
  { name: 'forks', share: 0.0122, plan: forks },
  { name: 'explanations', share: 0.0216, plan: explanations },
  { name: 'early-stops', share: 0.12, plan: earlyStops },
  { name: 'questions', share: 0.7822, plan: questions },
];
