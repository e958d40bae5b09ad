import { describe, expect, test } from 'vitest';
import { renderReport } from '../../../clients/render/index.js';
import { InputError } from '../../../domain/problems.js';
import { buildReport, type ReportView, report } from '../../../domain/report/report.js';
import { noUsage } from '../../../domain/trace/usage.js';
import { madeUpRun, type Particulars, times } from './made-up-run.js';

function reportOf(grid: Record<string, string>, particulars?: Particulars, view?: ReportView) {
  const { run, results } = madeUpRun(grid, particulars);
  return buildReport(run, results, view);
}

const summaryOf = (words: string, particulars?: Particulars) =>
  reportOf({ a: words }, particulars).variants[0];
const near = (value: number) => expect.closeTo(value, 4);

describe("a variant's rates", () => {
  test('follow the public contract', () => {
    expect(summaryOf('PPP PPP PPP PPP PPF FPP PFF FFF FFF')).toMatchObject({
      id: 'a',
      cases: 9,
      scored: 27,
      errors: 0,
      unscored: 0,
      passRate: { value: near(0.6296), low: near(0.3239), high: near(0.8578) },
      passAtK: { 1: near(0.6296), 3: near(7 / 9) },
      passHatK: { 1: near(0.6296), 3: near(4 / 9) },
      stability: { solid: 4, flaky: 3, broken: 2 },
    });
  });

  test('infrastructure scored as failure: errors stay out, and bound the rate', () => {
    expect(summaryOf('E E P')).toMatchObject({
      scored: 1,
      errors: 2,
      passRate: { value: 1 },
      bounds: { allFailed: near(1 / 3), allPassed: 1 },
    });
  });

  test('agent timeouts dropped: a spent budget is in the denominator, and is named', () => {
    const summary = summaryOf('F F P', {
      result: ({ outcome }) => ({
        stop: outcome === 'fail' ? { reason: 'budget', budget: 'time' } : { reason: 'answered' },
      }),
    });
    expect(summary?.passRate.value).toBeCloseTo(1 / 3);
    expect(summary?.stops).toEqual([
      { reason: 'budget', budget: 'time', attempts: 2 },
      { reason: 'answered', attempts: 1 },
    ]);
  });

  test('count the cases that each k leaves out', () => {
    expect(summaryOf('PFP PUE EEE')).toMatchObject({
      leftOutOfK: { 1: 1, 2: 2, 3: 2 },
      passHatK: { 2: near(1 / 3) },
    });
  });

  test('are null in JSON where nothing was scored, and the JSON fits the schema', () => {
    const built = reportOf({ a: 'EU ..', b: 'PF PP' });
    expect(report.parse(JSON.parse(JSON.stringify(built)))).toEqual(built);
    expect(built.variants[0]).toMatchObject({
      passRate: { value: null, low: null },
      passAtK: { 1: null, 2: null },
    });
    expect(built.comparisons[0]).toMatchObject({ cases: 0, pValue: null, adjustedPValue: null });
  });

  test('leave out extra attempts, which still tell flaky from broken and are paid for', () => {
    const summary = summaryOf('FFpp PFpe PP', { result: () => ({ agent: { ...noUsage, usd: 1 } }) });
    expect(summary).toMatchObject({
      scored: 6,
      errors: 0,
      extra: 4,
      passRate: { value: 0.5 },
      stability: { solid: 1, flaky: 2, broken: 0 },
      spend: { agent: { usd: 10 } },
    });
    expect(Object.keys(summary?.passAtK ?? {})).toEqual(['1', '2']);
  });

  test('give no time for predictions, which were made elsewhere', () => {
    const { run, results } = madeUpRun({ live: 'P F', replayed: 'P P' });
    run.suite.variants[1].agent = { predictions: 'predictions.jsonl' };
    const { variants, comparisons } = buildReport(run, results);
    expect([...variants.map(({ effort }) => effort.ms), comparisons[0].effort.ms.value]).toEqual([
      1000,
      null,
      null,
    ]);
  });

  test('call a mixed case broken only once extra attempts show that it mostly fails', () => {
    expect(summaryOf('PFF PFFpp PPFff PFFff')?.stability).toEqual({ solid: 0, flaky: 2, broken: 2 });
  });
});

describe('what a reader must know', () => {
  test('attempts not yet made are counted, and extra ones do not stand in for them', () => {
    expect(reportOf({ a: 'P.p ..', b: 'PP PE' }).progress).toMatchObject({ planned: 8, missing: 3 });
  });

  test('errors are grouped by cause, whatever case or port they name', () => {
    const reason = (id: string, n: number) =>
      id === 'c3' ? 'Status 401' : `Setup of "${id}" failed on :4000${n}`;
    const summary = summaryOf('EE EE EU', {
      result: (each) => ({ reason: reason(each.case, each.attempt) }),
    });
    expect(summary?.leftOut).toMatchObject([
      { outcome: 'error', attempts: 4, cases: ['c1', 'c2'] },
      { outcome: 'error', attempts: 1, reason: 'Status 401' },
      { outcome: 'unscored', attempts: 1 },
    ]);
  });

  test('caveats come from the sandbox setting, the run and the attempts, each once', () => {
    const particulars = {
      suite: { sandbox: 'none' },
      run: { caveats: ['Self-made'] },
      result: () => ({ caveats: ['No node'] }),
    };
    expect(reportOf({ a: 'PP' }, particulars).caveats).toEqual([
      expect.stringContaining('sandbox: none'),
      'Self-made',
      'No node (2 attempts of a)',
    ]);
  });

  test('model-free agents are baselines', () => {
    expect(reportOf({ a: 'P', reference: 'P', noop: 'F' }).variants.map((each) => each.baseline)).toEqual([
      false,
      true,
      true,
    ]);
  });
});

describe('time, tokens and cost', () => {
  const agent = { ...noUsage, calls: 4, input: 185_000, replayed: 141_000, output: 2000, usd: 0.5 };

  test('are averaged over attempts that ran, with the judge apart', () => {
    const summary = summaryOf('P F E', {
      result: ({ outcome }) =>
        outcome === 'error' ? { ms: 0 } : { agent, judge: { ...noUsage, usd: 0.125 } },
    });
    expect(summary).toMatchObject({
      effort: {
        ms: 1000,
        calls: 4,
        newTokens: 44_000,
        replayedTokens: 141_000,
        totalTokens: 187_000,
        usd: 0.5,
      },
      spend: { agent: { usd: 1 }, judge: { usd: 0.25 } },
    });
  });

  test('an unknown price is not zero', () => {
    const { variants, comparisons } = reportOf(
      { a: 'P P', b: 'P P' },
      {
        result: (each) => ({
          agent: { ...agent, usd: each.case === 'c1' && each.variant === 'a' ? null : 0.5 },
        }),
      },
    );
    expect(variants[0]).toMatchObject({
      effort: { usd: null },
      spend: { agent: { usd: null, knownUsd: 0.5 } },
    });
    expect(comparisons[0]?.effort).toMatchObject({ usd: { value: null }, totalTokens: { value: 0 } });
  });

  test('say what an earlier run paid for', () => {
    const summary = summaryOf('P P P', {
      result: (each) => ({ agent, inheritedFrom: each.case === 'c1' ? 'old' : undefined }),
    });
    expect(summary).toMatchObject({
      scored: 3,
      spend: { agent: { usd: 1.5 }, inherited: { attempts: 1, usd: 0.5 } },
    });
  });

  test("count as this run's neither an inherited attempt's agent nor, unless it graded again, its judge", () => {
    const origins = { c1: { inheritedFrom: 'old' }, c2: { inheritedFrom: 'old', regraded: true } };
    const { spend } = summaryOf('P P P', {
      result: (each) => ({ agent, judge: { ...agent, usd: 0.125 }, ...origins[each.case] }),
    });
    expect(spend.paid.usd).toBe(0.75);
  });
});

describe('pairs of variants', () => {
  test('are adjusted by Holm, which decides who cannot be told apart', () => {
    const { comparisons, variants } = reportOf({
      a: times(10, 'F'),
      b: `${times(6, 'P')} F F F F`,
      c: times(10, 'P'),
    });
    expect(comparisons).toMatchObject([
      {
        baseline: 'a',
        candidate: 'b',
        pValue: near(2 / 64),
        adjustedPValue: near(4 / 64),
        finding: 'undecided',
      },
      { baseline: 'a', candidate: 'c', adjustedPValue: near(6 / 1024), finding: 'better' },
      { baseline: 'b', candidate: 'c', finding: 'undecided' },
    ]);
    expect(variants.map(({ tiedWith }) => tiedWith)).toEqual([['b'], ['a', 'c'], ['b']]);
    expect(JSON.stringify(comparisons[0])).toMatch(/like these, it looks better, but that is not certain/);
  });
});

describe('labels', () => {
  const grid = { a: 'P F F P', b: 'P P F F' };
  const labels: Record<string, string>[] = [{ size: '10', sig: 'node' }, { size: '9' }, { size: '10' }, {}];

  test('slice a report, with the unlabelled cases last', () => {
    expect(reportOf(grid, { labels }, { by: ['size'] }).slices).toMatchObject([
      { value: '9', cases: 1, comparisons: [{ wins: 1 }] },
      { value: '10', cases: 2, variants: [{ passRate: { value: 0.5 } }, { passRate: { value: 0.5 } }] },
      { value: null, cases: 1, comparisons: [{ losses: 1 }] },
    ]);
  });

  test('filter a report, which still lists every label', () => {
    expect(reportOf(grid, { labels }, { where: { size: '10', sig: 'node' } })).toMatchObject({
      cases: [{ id: 'c1' }],
      progress: { planned: 2, missing: 0 },
      labels: [{ name: 'sig' }, { name: 'size', values: ['9', '10'] }],
    });
  });

  test.each<ReportView>([{ by: ['sise'] }, { by: ['constructor'] }, { where: { size: 'XL' } }])(
    'refuse %j',
    (view) => {
      expect(() => reportOf(grid, { labels }, view)).toThrow(InputError);
    },
  );
});

test('a part of a run is not taken for the whole', async () => {
  const { run, results } = madeUpRun({ a: 'PP P. FE ..', b: 'PP PP PP PF' });
  const report = buildReport(run, results);
  expect(report.variants.map(({ partial }) => partial)).toEqual([
    { allFailed: 3 / 8, allPassed: 7 / 8, mayBeBiased: true },
    null,
  ]);
  expect(await renderReport(report)).toMatch(/66.7% \(partial\)[\s\S]*37.5%[\s\S]*87.5%[\s\S]*biased/);
  expect(buildReport({ ...run, order: 'fair' }, results).variants[0].partial.mayBeBiased).toBe(false);
});
