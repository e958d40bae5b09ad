// Makes up a finished run of any size, straight into a store.
import pMap from 'p-map';
import { xoroshiro128plus } from 'pure-rand';

const generator = xoroshiro128plus(1);
const random = () => (generator.unsafeNext() >>> 0) / 2 ** 32;
const range = (length) => [...Array(length).keys()];
const at = new Date().toISOString();

function findingsOf(outcome) {
  const step = outcome === 'pass' ? 'changed' : 'read';
  const score = { level: Math.floor(random() * 5), reason: "Changes 1 of the reference's 2 files." };
  const funnel = [
    { path: 'src/a.py', step },
    { path: 'src/a.py', symbol: 'main', step },
  ];
  const cause = outcome === 'fail' ? 'reasoning' : undefined;
  return {
    kind: 'patch',
    changed: ['src/a.py'],
    rubric: { files: score, location: score },
    funnel,
    cause,
    flags: [],
  };
}

function resultOf(entry, variant, attempt, chance) {
  const input = Math.round(random() * 200_000);
  const agent = {
    calls: 6,
    input,
    output: 3000,
    cacheRead: 0,
    cacheWrite: 0,
    replayed: input >> 1,
    usd: input / 1e6,
  };
  const outcome = random() < 0.02 ? 'error' : random() < chance ? 'pass' : 'fail';
  const work = { toolCalls: 9, tries: 1, ms: random() * 300_000, waitedMs: 0, finishedAt: at };
  const named = { format: 1, case: entry.id, variant: variant.id, attempt };
  const findings = outcome === 'error' ? undefined : findingsOf(outcome);
  return { ...named, outcome, reason: `${entry.id}: ${outcome}`, findings, agent, judge: agent, ...work };
}

export async function storeRun({ runs, blobs }, id, shape) {
  const blob = await blobs.putJson({
    kind: 'patch',
    id: 'any',
    labels: {},
    snapshot: 'none',
    issue: 'A bug.',
  });
  const variants = range(shape.variants).map((index) => ({ id: `variant-${index}` }));
  const cases = range(shape.cases).map((index) => ({
    id: `case-${index}`,
    kind: 'patch',
    labels: { size: ['S', 'M', 'L'][index % 3] },
    blob,
  }));
  const suite = { name: id, cases: '.', folder: '.', attempts: shape.attempts, extraAttempts: 0, variants };
  await runs.create({ format: 1, id, createdAt: at, suite, cases });
  const results = cases.flatMap((entry) => {
    const chance = random();
    return variants.flatMap((variant) =>
      range(shape.attempts).map((n) => resultOf(entry, variant, n + 1, chance)),
    );
  });
  await pMap(results, (result) => runs.putResult(id, result), { concurrency: 32 });
  await runs.end(id, { state: 'finished' });
}
