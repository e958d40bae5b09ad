import { createHash } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { cardOf, cards, eventually, gate, right, scene, wrong } from '../clients/api/scene.js';

let s: Awaited<ReturnType<typeof scene>>;

beforeAll(async () => {
  s = await scene({ 'cards.yaml': cards(8), 'fifty.yaml': cards(50) });
});
afterAll(() => s?.close());

/** Of each ten cards five always pass, two never do and three are flaky. `kept` scales every chance. */
function mixed(kept) {
  const tries = new Map();
  return (request) => {
    const card = cardOf(request);
    tries.set(card, (tries.get(card) ?? 0) + 1);
    const draw =
      createHash('sha256')
        .update(`${kept} ${card} ${tries.get(card)}`)
        .digest()[0] / 256;
    return draw < kept * [1, 1, 1, 1, 1, 0, 0, 0.3, 0.5, 0.7][card.slice(1) % 10] ? right : wrong;
  };
}

it('stops on a candidate 15 points worse, through a kill, and stays decided', async () => {
  const [worse, killed] = [mixed(0.5 / 0.65), gate()];
  s.scripts.base = mixed(1);
  s.scripts.next = (request) =>
    s.calls('next').length > 30 ? killed.opened.then(() => worse(request)) : worse(request);
  await s.write({
    'mixed.yaml': s.suite(
      { base: 'base', next: 'next' },
      { cases: 'fifty.yaml', attempts: 5, concurrency: 8 },
    ),
  });
  const running = s.cli('run', 'mixed.yaml', '--id', 'r', '--until-decided', 'base');
  await eventually(() => expect(s.calls('next').length).toBeGreaterThan(30));
  running.kill('SIGKILL');
  await running;
  killed.open();

  const resumed = await s.cli('resume', 'r');
  const calls = () => s.calls('base').length + s.calls('next').length;
  const paid = calls();
  const { decision, progress, comparisons, variants } = await s.json('report', 'r');
  const made = decision.look * 100;
  expect(resumed).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(
      /against r:base: regression[\s\S]*stopped early[\s\S]*saved \d+\s+of\s+500/,
    ),
  });
  expect(decision).toMatchObject({ spared: 500 - made, savedUsd: expect.closeTo(500 - made, -2) });
  // Only the calls in flight at the kill are repeated.
  expect(paid).toBeLessThanOrEqual(Math.min(made + 8, 0.45 * 500));
  expect([progress.missing, variants[0].partial.mayBeBiased]).toEqual([0, false]);
  expect(await s.json('status', 'r')).toMatchObject({ state: 'finished', tally: { planned: made } });

  const compared = await s.cli('compare', 'r:base', 'r:next', '--gate', '--json');
  expect(compared.exitCode).toBe(3);
  expect(JSON.parse(compared.stdout)).toMatchObject({
    looks: 5,
    onTheseCases: comparisons[0].onTheseCases,
    gate: { reason: decision.gates[0].reason },
  });
  expect([(await s.cli('resume', 'r')).exitCode, calls()]).toEqual([3, paid]);
});

it('forecasts, and then passes, against a stored baseline', async () => {
  await s.write({ 'one.yaml': s.suite({ agent: 'steady' }, { name: 'one', attempts: 4 }) });
  expect((await s.json('run', 'one.yaml', '--dry-run')).outlook).toMatchObject({
    measuredCases: 0,
    assumed: expect.stringContaining('no earlier run'),
  });
  await s.cli('run', 'one.yaml', '--id', 'main');
  const flags = ['--until-decided', 'main:agent', '--margin', '25%'];
  expect((await s.json('run', 'one.yaml', ...flags, '--dry-run')).outlook).toMatchObject({
    measuredCases: 8,
    unchangedPasses: 1,
    shareMade: 0.5,
  });
  expect((await s.cli('run', 'one.yaml', '--dry-run')).stdout).toMatch(
    /--attempts 7: 56 attempts in all, for about \$56/,
  );

  const { exitCode } = await s.cli('run', 'one.yaml', '--id', 'pr', ...flags);
  expect([exitCode, s.calls('steady').length]).toEqual([0, 32 + 16]);
  expect((await s.cli('compare', 'main', 'pr', '--gate')).exitCode).toBe(0);

  const { commands } = (await s.json('compare', 'main', 'pr', '--margin', '7%')).gate.nextStep;
  const codes = [];
  for (const command of commands) codes.push((await s.cli(...command.split(' ').slice(1))).exitCode);
  expect(codes).toEqual([0, 0, 0]);
});

it.each([
  [['--until-decided', 'nope'], /neither a variant of the suite \(agent\)/],
  [['--until-decided', 'agent'], /only variant/],
  [['--margin', '0.1'], /go with --until-decided/],
])('refuses %j, and spends nothing', async (flags, message) => {
  await s.write({ 'refused.yaml': s.suite({ agent: 'refused' }) });
  const { exitCode, stdout, stderr } = await s.cli('run', 'refused.yaml', ...flags);
  expect([exitCode, stdout, stderr, s.calls('refused')]).toEqual([2, '', expect.stringMatching(message), []]);
});

it("stops a campaign's firings early, and keeps the whole one as their baseline", async () => {
  const suite = s.suite({ agent: 'nightly' }, { attempts: 3 });
  await s.ok('POST', '/campaigns', { id: 'n', cron: '0 0 1 1 *', suite, folder: s.dir, untilDecided: true });
  const fire = async (count) => {
    await s.ok('POST', '/campaigns/n/trigger');
    return eventually(async () => {
      const { underWay, firings } = await s.ok('GET', '/campaigns/n');
      expect([underWay, firings[count - 1]?.state]).toEqual([0, 'finished']);
      return firings[count - 1];
    });
  };
  const { runId } = await fire(1);
  s.scripts.nightly = () => wrong;
  for (const count of [2, 3]) {
    expect(await fire(count)).toMatchObject({
      baseline: runId,
      verdict: 'regression',
      stoppedEarly: true,
      variants: [{ comparison: { onTheseCases: { finding: 'worse' }, warnings: [] } }],
    });
  }
  expect(s.calls('nightly')).toHaveLength(24 + 8 + 8);
});
