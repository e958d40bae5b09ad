// node scripts/build.mjs && node bench/explain.mjs [remedies|steps|simulate]
// `retrial explain` against scripted models with planted causes, through the built command, and its search simulated.
import { createServer } from 'vite';

const loader = await createServer({
  configFile: false,
  server: { middlewareMode: true, ws: false, watch: null },
});
const load = (file) => loader.ssrLoadModule(`./test/${file}.ts`);
await load('support/register-kinds');
const { fatalCases, seeded, simulateSearch, withCauses, withFatalStep } = await load('forks/planted');
const { tinyCases } = await load('pipeline/scene');
const { project } = await load('support/project');
const { scriptedModel } = await load('support/scripted-model');

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const total = (items, of) => items.reduce((sum, item) => sum + of(item), 0);
const percent = (share) => `${(share * 100).toFixed(1)}%`;
/** The model calls of five attempts, which is a fork's default, from each of 30 steps. */
const atEveryStep =
  5 *
  total(
    times(30, (kept) => 30 - kept),
    Number,
  );

async function explain(script, files, suite, flags, afterRun = () => undefined) {
  const model = await scriptedModel(script);
  const variants = [{ id: 'loop', model: 'm' }];
  const p = await project({ ...files, 'suite.yaml': { models: { m: model.spec() }, variants, ...suite } });
  try {
    await p.json('run', 'suite.yaml', '--id', 'r');
    const [rows, before] = [await p.rows('r'), model.billed.calls];
    afterRun();
    return { rows, ...(await p.json('explain', 'r', ...flags)), calls: model.billed.calls - before };
  } finally {
    await Promise.all([p.close(), model.close()]);
  }
}

const parts = {
  async remedies() {
    const ids = ['lost', 'slow', 'random', 'hopeless'].flatMap((cause) => times(10, (at) => `${cause}${at}`));
    const suite = { cases: 'cases', budget: { modelCalls: 2 } };
    const { rows, variants, attempts } = await explain(withCauses(seeded(1)), tinyCases(...ids), suite, []);
    const [{ failures, control, remedies }] = variants;
    const shareOf = (cause) =>
      rows.filter((row) => row.outcome === 'fail' && row.case.startsWith(cause)).length / failures;
    console.log({
      failures,
      attempts,
      random: percent(shareOf('random')),
      control: percent(control.passRate),
    });
    console.table(
      remedies.map(({ id, rescued: { value, low, high }, pValue, beyondLuck }) => ({
        id,
        planted: percent(shareOf({ files: 'lost', budget: 'slow' }[id])),
        found: `${percent(value)} [${percent(low)}, ${percent(high)}]`,
        pValue,
        beyondLuck,
      })),
    );
    const flaky = tinyCases(...times(20, (at) => `random${at}`));
    const [alone] = (await explain(withCauses(seeded(2)), flaky, suite, [])).variants;
    console.log('Only random failures:', JSON.stringify(alone));
  },

  async steps() {
    const random = seeded(3);
    // Every attempt of the run goes wrong, so that there are ten to explain. From then on, four in ten do.
    let chance = 1;
    const cases = { 'cases.yaml': fatalCases(times(10, (at) => at * 3 + 2)) };
    const script = withFatalStep(30, () => random() < chance);
    const { steps, calls, attempts } = await explain(script, cases, { cases: 'cases.yaml' }, [], () => {
      chance = 0.4;
    });
    console.table(
      steps.map(({ case: id, finding, step, attempts, modelCalls }) => ({
        id,
        finding,
        step,
        attempts,
        modelCalls,
      })),
    );
    const right = steps.filter((each) => each.case === `at${each.step}`).length;
    console.log({ right, attempts, calls, ofEveryStep: percent(calls / (10 * atEveryStep)) });
  },

  simulate() {
    const random = seeded(4);
    const falls = [
      [0.95, 0],
      [0.6, 0],
      [0.5, 0],
      [0.3, 0],
      [0.8, 0.1],
    ].map(([before, after]) => [
      `${before}, then ${after}`,
      (kept, step) => (kept < step ? before : after),
      true,
    ]);
    const slopes = [
      ['0.9, falling evenly to 0', (kept) => 0.9 * (1 - kept / 30)],
      ['0.9, losing a tenth at each step', (kept) => 0.9 * 0.9 ** kept],
    ];
    console.table(
      [...falls, ...slopes].map(([passRate, rateAt, hasStep]) => {
        const searches = times(300, (at) => {
          const step = (at % 30) + 1;
          const search = simulateSearch((kept) => rateAt(kept, step), random);
          return { ...search, isRight: Boolean(hasStep) && search.step === step };
        });
        const mean = (of) => total(searches, of) / searches.length;
        return {
          passRate,
          right: percent(mean(({ isRight }) => Number(isRight))),
          wrong: percent(mean(({ isRight, state }) => Number(state === 'found' && !isRight))),
          attempts: Math.round(mean(({ made }) => made.length)),
          ofEveryStep: percent(mean(({ calls }) => calls) / atEveryStep),
        };
      }),
    );
  },
};

for (const name of process.argv[2] ? [process.argv[2]] : Object.keys(parts)) await parts[name]();
await loader.close();
