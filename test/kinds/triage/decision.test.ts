import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { renderReport } from '../../../clients/render/index.js';
import { report } from '../../../clients/sdk/report.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import {
  act,
  answer,
  card,
  cardIn,
  grep,
  jsonl,
  logs,
  noise,
  refusal,
  thread,
  worldFiles,
} from './support/world.js';

const threads = [
  thread('earlier', '2025-02-01T09:00:00Z', 'The estimate button is greyed out', 'It needed an approval'),
  thread('own', '2025-02-02T09:00:00Z', 'The estimate button on order 7 is greyed out', 'THE ANSWER'),
  thread('later', '2025-03-04T12:00:01Z', 'The estimate button on order 7 is greyed out', 'THE FUTURE'),
  thread('unlike', '2025-02-03T09:00:00Z', 'Coffee machine', 'Descaled'),
];

/** Each group of cards has its own planted behaviour: what the agent says without threads, and with them. */
const groups = {
  helped: { cards: 7, without: answer('unknown'), with: answer('user_error', refusal) },
  fuelled: { cards: 7, without: answer('unknown'), with: answer('code_bug', noise), right: 'unknown' },
  few: { cards: 5, without: answer('unknown'), with: answer('user_error', refusal) },
};

let model;
let p;
let whole;
const analysisOf = async (group) => (await report('r', { where: { group }, env: p.env })).analyses.triage;

beforeAll(async () => {
  model = await scriptedModel((request) => {
    if (request.model === 'judge') return { text: JSON.stringify({ reason: 'Same cause', effect: 'fixed' }) };
    const group = groups[cardIn(request).split('-')[0]];
    return act(
      request,
      [grep('7')],
      request.messages[0].text.includes('needed an approval') ? group.with : group.without,
    );
  });
  const cards = Object.entries(groups).flatMap(([group, { cards, right = 'user_error' }]) =>
    Array.from({ length: cards }, (_, at) =>
      card(`${group}-${at}`, { expected_verdict: right, resolution: 'thread/own', labels: { group } }),
    ),
  );
  p = await project({
    ...worldFiles,
    'cards.yaml': cards,
    'threads.jsonl': jsonl(threads),
    'suite.yaml': {
      cases: 'cards.yaml',
      attempts: 1,
      sources: { logs },
      threads: { path: 'threads.jsonl' },
      models: { main: model.spec(), judge: { ...model.spec(), model: 'judge' } },
      judge: 'judge',
      variants: [
        { id: 'plain', model: 'main' },
        { id: 'rag', model: 'main', triage: { precedents: true } },
      ],
    },
  });
  whole = await p.json('run', 'suite.yaml', '--id', 'r');
});
afterAll(() => Promise.all([p?.close(), model?.close()]));

describe('should we build RAG?', () => {
  it('build, when precedents fix the failures', async () => {
    const { decision, measurements, variants } = await analysisOf('helped');
    expect(decision).toMatchObject({ answer: 'build', basis: 'measured' });
    expect(measurements).toMatchObject([
      { baseline: 'plain', candidate: 'rag', fixed: 7, broken: 0, pValue: expect.closeTo(2 / 2 ** 7, 6) },
    ]);
    expect(variants[0].addressable).toMatchObject({
      effects: { fixed: 7, nothing: 0, worse: 0 },
      share: { value: 1 },
    });
  });

  it("don't build, when they feed over-claims", async () => {
    const { decision, measurements } = await analysisOf('fuelled');
    expect(decision.answer).toBe('dont_build');
    expect(measurements).toMatchObject([{ fixed: 0, broken: 7, overClaims: { baseline: 0, candidate: 7 } }]);
  });

  it('not enough evidence on five cards, though all five were fixed', async () => {
    const { decision, measurements } = await analysisOf('few');
    expect(measurements[0].fixed).toBe(5);
    expect(decision.answer).toBe('not_enough_evidence');
    expect(decision.reasons.join(' ')).toContain('rests on 5 cards');
  });

  it('ends the report', async () => {
    const text = await renderReport(whole, 'md');
    expect(text.split(/^#+ /m).at(-1)).toMatch(
      /^Should we build RAG\\?\? Not enough evidence\s+- With past threads, 12 attempts were fixed and 7 broken/,
    );
  });
});

describe('retrieval', () => {
  it("never shows the agent or the judge a card's own resolution, or a later thread", async () => {
    expect(JSON.stringify(model.requests)).not.toMatch(/THE ANSWER|THE FUTURE/);
    const retrieved = (await p.rows('r')).flatMap(({ findings }) => findings.precedents?.threads ?? []);
    expect(new Set(retrieved)).toEqual(new Set(['earlier']));
  });

  it('asks the judge about each failure that had no threads, and tells it no variant or model', () => {
    const asked = model.requests.filter((request) => request.model === 'judge');
    expect(asked).toHaveLength(12);
    expect(asked.map(({ messages }) => messages[0].text).join()).not.toMatch(/plain|scripted/);
  });
});
