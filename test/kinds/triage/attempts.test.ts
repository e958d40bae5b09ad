import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { freePort } from '../../../adapters/programs/servers.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { startPostgres } from './support/postgres.js';
import { act, answer, card, cardIn, database, logs, refusal, row, sql, worldFiles } from './support/world.js';

const opened = [];
const open = async (starting) => opened[opened.push(await starting) - 1];
afterAll(() => Promise.all(opened.map((each) => each.close())));

describe('attempts by default', () => {
  const plans = { steady: 'PPP', hopeless: 'FFF', unlucky: 'PPFPP', lucky: 'PFFFF' };
  let report;
  let model;
  beforeAll(async () => {
    const left = Object.fromEntries(Object.entries(plans).map(([id, plan]) => [id, [...plan]]));
    model = await open(
      scriptedModel((request) => ({
        text: answer(left[cardIn(request)].shift() === 'P' ? 'unknown' : 'code_bug'),
      })),
    );
    const cards = Object.keys(plans).map((id) =>
      card(id, { expected_verdict: 'unknown', expected_evidence: [] }),
    );
    const suite = {
      cases: 'cards.yaml',
      models: { main: model.spec() },
      variants: [{ id: 'agent', model: 'main' }],
    };
    report = await (await open(project({ 'cards.yaml': cards, 'suite.yaml': suite }))).json(
      'run',
      'suite.yaml',
    );
  });

  it('are three, and two more where they disagree, which sort the cards', () => {
    expect(report.cases.map(({ cells: [cell] }) => [cell.attempts.length, cell.stability])).toEqual([
      [3, 'solid'],
      [3, 'broken'],
      [5, 'flaky'],
      [5, 'broken'],
    ]);
    expect(report.analyses.triage.variants[0].stability).toEqual({ solid: 1, flaky: 1, broken: 2 });
  });

  it('keep the extra ones out of the rate and of the distribution', () => {
    expect(report.variants[0]).toMatchObject({ scored: 12, passRate: { value: expect.closeTo(0.5) } });
    expect(report.analyses.triage.variants[0]).toMatchObject({ failed: 6, failures: { no_ground: 6 } });
  });
});

describe.skipIf(lacksPrograms('bwrap'))('a command agent, with no sources and no judge', () => {
  it('is graded by the first four rules', async () => {
    const said = ['error: unknown option', 'user_error', answer('user_error'), answer('user_error', row)];
    const p = await open(
      project({
        'card.yaml': card('a', { reported_at: undefined, expected_evidence: ['the order is blocked'] }),
        'suite.yaml': {
          cases: 'card.yaml',
          attempts: 1,
          variants: said.map((text, at) => ({ id: `v${at}`, agent: { command: ['echo', text] } })),
        },
      }),
    );
    await p.json('run', 'suite.yaml', '--id', 'r');
    expect((await p.rows('r')).map(({ findings }) => [findings.rule, findings.failure])).toEqual([
      [1, 'no_ground'],
      [2, 'format'],
      [3, 'no_ground'],
      [4, 'over_claim'],
    ]);
  });
});

describe.skipIf(lacksPrograms('postgres', 'initdb', 'bwrap'))('variants, on a real PostgreSQL', () => {
  let p;
  let rows;
  let postgres;
  let suite;
  const promptOf = async (variant) =>
    (await p.trace('r', 'a', variant)).find(({ role }) => role === 'user').text;
  const outsider = (source, quote) =>
    `#!/bin/sh\necho '${JSON.stringify({ verdict: 'user_error', summary: '', evidence: [{ source, quote }] })}'\n`;

  beforeAll(async () => {
    postgres = await open(startPostgres(worldFiles['db.sql']));
    const calls = [
      sql('WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone'),
      sql('TABLE orders'),
    ];
    const model = await open(scriptedModel((request) => act(request, calls, answer('user_error', row))));
    suite = {
      cases: 'cards.yaml',
      attempts: 1,
      sources: {
        logs,
        database: { type: 'postgres', urlEnv: 'REPLICA', connections: 2, hints: database.hints },
      },
      models: { main: model.spec() },
      variants: [
        { id: 'full', model: 'main' },
        { id: 'bold', model: 'main', triage: { giveUp: false } },
        { id: 'uncited', model: 'main', triage: { citations: false } },
        { id: 'unhinted', model: 'main', triage: { tableHints: false } },
        ...['honest', 'terse', 'aside', 'liar'].map((id) => ({ id, agent: { command: [`./${id}.sh`] } })),
      ],
    };
    const evidence = [{ text: 'not approved', table: 'orders', contains: 'awaiting_approval' }];
    const files = {
      ...worldFiles,
      'cards.yaml': [
        card('a', { expected_evidence: evidence, notes: 'SECRET NOTE', resolution: 'SECRET LINK' }),
      ],
      'suite.yaml': suite,
      'honest.sh': outsider('database: orders', '7, awaiting_approval'),
      // The look-alike order_drafts holds the same words, and comes first by name.
      'terse.sh': outsider('database', '7, awaiting_approval'),
      'aside.sh': outsider('logs', refusal),
      'liar.sh': outsider('database', '8, awaiting_approval'),
    };
    p = await open(project(files, { REPLICA: postgres.url }));
    await p.json('run', 'suite.yaml', '--id', 'r');
    rows = await p.rows('r');
  });

  it.each([
    ['bold', 'answer unknown rather than guess'],
    ['uncited', 'must cite'],
    ['unhinted', 'orders: The live orders'],
  ])('%s lacks one part of the prompt', async (variant, part) => {
    expect(await promptOf('full')).toContain(part);
    expect(await promptOf(variant)).not.toContain(part);
  });

  it("show the agent nothing of the card but its report, and keep the database's password out of the trace", async () => {
    expect(JSON.stringify(await p.trace('r', 'a', 'full'))).not.toMatch(
      /SECRET|not approved|made-up-password/,
    );
  });

  it('cannot write, and go on after trying', async () => {
    expect(rows.slice(0, 4).map(({ outcome }) => outcome)).toEqual(Array(4).fill('pass'));
    expect(await postgres.rows('SELECT id FROM orders')).toHaveLength(2);
  });

  it("have an outside agent's citations checked in the source that they name", () => {
    expect(rows.slice(4).map(({ findings }) => [findings.rule, findings.citations[0].real])).toEqual([
      [5, true],
      [5, true],
      [6, true],
      [4, false],
    ]);
  });

  it('end in error, never in wrong_table, when a source is down', async () => {
    await p.write({ 'one.yaml': { ...suite, variants: suite.variants.slice(0, 1) } });
    const env = { REPLICA: `postgres://owner:made-up-password-123@127.0.0.1:${await freePort()}/postgres` };
    const { exitCode, stdout, stderr } = await p.cli('run', 'one.yaml', '--id', 'down', { env });
    expect(exitCode).toBe(1);
    expect(stdout + stderr).not.toContain('made-up-password');
    const [only] = await p.rows('down');
    expect(only).toMatchObject({
      outcome: 'error',
      reason: expect.stringContaining('sources.database is down'),
      agent: { calls: 0 },
    });
    expect(only.failure).toBeUndefined();
  });
});
