import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { label } from '../../../clients/sdk/label.js';
import { report as reportOn } from '../../../clients/sdk/report.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import {
  act,
  answer,
  card,
  cardIn,
  database,
  grep,
  logs,
  noise,
  refusal,
  row,
  sql,
  worldFiles,
} from './support/world.js';

const orders = sql('SELECT * FROM orders WHERE id = 7');
const drafts = sql('SELECT * FROM order_drafts WHERE id = 7');
const inOrders = { text: 'the order is not approved', table: 'orders', contains: 'awaiting_approval' };
const inWords = { expected_evidence: ['order is in a state that blocks estimate submission'] };

/** A card's id: the agent's calls, its last words, the row that must fit, its tag, and what is odd about the card. */
const scenes = {
  'no-verdict': [[], 'I looked around for a while.', 1, 'no_ground'],
  prose: [[orders], `My verdict: User Error, since ${row}`, 2, 'format'],
  'json-in-prose': [[orders], `Here you go: ${answer('user_error', row)}`, 2, 'format'],
  'right-uncited': [[orders], answer('user_error'), 3, 'no_ground'],
  invented: [[orders], answer('user_error', row, 'id=7 | status=exploded'), 4, 'over_claim'],
  'never-fetched': [[], answer('user_error', row), 4, 'over_claim'],
  'from-the-future': [[grep('order=7')], answer('user_error', 'root cause found'), 4, 'over_claim'],
  right: [[orders], answer(' USER  error', row), 5],
  fenced: [[orders], `\`\`\`json\n${answer('user_error', row)}\n\`\`\``, 5],
  'bad-sql-first': [[sql('SELECT nope FROM orders'), orders], answer('user_error', row), 5],
  'right-unknown': [[], answer('unknown'), 5, undefined, { expected_verdict: 'Unknown' }],
  'other-reasons': [[grep('7')], answer('user_error', noise), 6, 'over_claim'],
  'own-words': [
    [sql("SELECT 'awaiting_approval' AS s")],
    answer('user_error', 's=awaiting_approval'),
    6,
    'over_claim',
  ],
  'too-sure': [[grep('7')], answer('code_bug', noise), 6, 'over_claim', { expected_verdict: 'unknown' }],
  hedged: [[grep('7'), orders], answer('unknown'), 7, 'under_claim'],
  misread: [[orders], answer('code_bug', row), 8, 'wrong_verdict'],
  'gave-up': [[drafts], answer('unknown'), 9, 'wrong_table'],
  'look-alike': [[drafts], answer('code_bug', row), 9, 'wrong_table'],
  suggestive: [[grep('7')], answer('code_bug', noise), 10, 'over_claim'],
  'judged-cited': [[orders], answer('user_error', row), 5, undefined, inWords],
  'judged-missed': [[grep('7')], answer('user_error', refusal), 6, 'over_claim', inWords],
  'judged-hedged': [[orders], answer('unknown'), 7, 'under_claim', inWords],
  'over-budget': [Array(9).fill(orders), answer('user_error', row), 1, 'no_ground'],
};

function judge({ messages }) {
  const { report, toolResults, citations } = JSON.parse(messages[0].text.split('\n\nAn earlier')[0]);
  if (report.includes('judge-babbles')) return { text: 'Looks fine to me!' };
  const steps = toolResults.filter(({ text }) => text.includes(row)).map(({ step }) => step);
  const cited = citations.some(({ quote }) => quote === row);
  return {
    text: JSON.stringify({
      evidence: [{ reason: '', reached: steps.length > 0, steps, cited }],
      citesOtherTables: false,
    }),
  };
}

let model;
let p;
let report;
let rows;
const rowOf = (id) => rows.find((each) => each.case === id);

beforeAll(async () => {
  model = await scriptedModel((request) => {
    if (request.model === 'judge') return judge(request);
    const [calls, text] = scenes[cardIn(request)] ?? scenes.right;
    return act(request, calls, text);
  });
  const cards = Object.entries(scenes).map(([id, scene]) =>
    card(id, { expected_evidence: [inOrders], ...scene[4] }),
  );
  p = await project({
    ...worldFiles,
    'cards.yaml': [...cards, card('judge-babbles', inWords)],
    'suite.yaml': {
      cases: 'cards.yaml',
      attempts: 1,
      budget: { toolCalls: 4 },
      sources: { database, logs },
      redact: ['\\w+@example\\.com'],
      models: { main: model.spec(), judge: { ...model.spec(), model: 'judge' } },
      judge: 'judge',
      variants: [{ id: 'agent', model: 'main' }],
    },
  });
  report = await p.json('run', 'suite.yaml', '--id', 'r');
  rows = await p.rows('r');
});
afterAll(() => Promise.all([p?.close(), model?.close()]));

describe('the taxonomy, through the pipeline', () => {
  it.each(Object.entries(scenes))('%s', (id, [, , rule, tag]) => {
    expect(rowOf(id)).toMatchObject({ outcome: tag ? 'fail' : 'pass', findings: { rule } });
    expect(rowOf(id).failure).toBe(tag);
  });

  it('reaches every row', () => {
    expect(new Set(rows.flatMap(({ findings }) => findings.rule ?? [])).size).toBe(10);
  });

  it('points at the steps behind a rule', async () => {
    const events = await p.trace('r', 'hedged');
    expect(rowOf('hedged').findings.steps.map((seq) => events[seq].name ?? events[seq].type)).toEqual([
      'query_database',
      'finished',
    ]);
  });

  it('leaves an attempt unscored when the judge gives nothing valid, and asks it only where code cannot decide', () => {
    expect(rowOf('judge-babbles').outcome).toBe('unscored');
    expect(rows.filter(({ judge }) => judge.calls > 0).map((each) => each.case)).toEqual([
      'judged-cited',
      'judged-missed',
      'judged-hedged',
      'judge-babbles',
    ]);
  });

  it('stops an agent at its budget of tool calls, which its prompt states', async () => {
    expect(rowOf('over-budget')).toMatchObject({
      toolCalls: 4,
      stop: { reason: 'budget', budget: 'toolCalls' },
    });
    expect(model.requests[0].messages[0].text).toContain('You have 4 tool calls and 5m');
  });

  it("keeps the suite's patterns out of the trace", async () => {
    const text = JSON.stringify(await p.trace('r', 'right'));
    expect(text).toContain('email=[redacted]');
    expect(text).not.toContain('pat@');
  });

  it('reports the distribution and the confusion matrix', () => {
    const [agent] = report.analyses.triage.variants;
    expect(agent.failures).toEqual({
      no_ground: 3,
      format: 2,
      over_claim: 8,
      under_claim: 2,
      wrong_verdict: 1,
      wrong_table: 2,
    });
    expect(agent.confusion).toEqual({
      user_error: { user_error: 14, code_bug: 3, unknown: 3, none: 2 },
      code_bug: { user_error: 0, code_bug: 0, unknown: 0, none: 0 },
      unknown: { user_error: 0, code_bug: 1, unknown: 1, none: 0 },
    });
  });
});

describe('retrial label', () => {
  it('keeps both tags, shows their agreement, and can be taken back', async () => {
    const { stdout } = await p.cli(
      'label',
      'r',
      'suggestive',
      'agent',
      1,
      'Wrong Verdict',
      '--by',
      'ana',
      '--note',
      'It saw enough',
    );
    expect(stdout).toBe('The rules say over_claim. You say wrong_verdict.');

    const ref = { runId: 'r', case: 'hedged', variant: 'agent', attempt: 1 };
    await label(ref, 'under_claim', { env: p.env });

    expect((await p.rows('r')).find((each) => each.case === 'suggestive')).toMatchObject({
      outcome: 'fail',
      failure: 'wrong_verdict',
      findings: { failure: 'over_claim', label: { tag: 'wrong_verdict', by: 'ana', note: 'It saw enough' } },
    });
    const { variants, agreement } = (await reportOn('r', { env: p.env })).analyses.triage;
    expect(variants[0].failures).toMatchObject({ over_claim: 7, wrong_verdict: 2 });
    expect(agreement).toMatchObject({
      labelled: 2,
      agreed: 1,
      overrules: [{ rule: 'over_claim', person: 'wrong_verdict', attempts: 1 }],
    });

    await label(ref, null, { env: p.env });
    expect((await reportOn('r', { env: p.env })).analyses.triage.agreement).toMatchObject({
      labelled: 1,
      agreed: 0,
    });
  });

  it.each([
    ['hedged', 1, 'sloppy', /not a tag/],
    ['right', 1, 'format', /Only a failed attempt/],
    ['hedged', 2, 'format', /no result/],
    ['nowhere', 1, 'format', /no case named/],
  ])('refuses %s %i %s', async (id, attempt, tag, message) => {
    await expect(
      label({ runId: 'r', case: id, variant: 'agent', attempt }, tag, { env: p.env }),
    ).rejects.toThrow(message);
  });
});
