import { describe, expect, it } from 'vitest';
import { triageReport } from '../../../kinds/triage/report/index.js';
import { readAnswer, writeAnswer } from '../../../kinds/triage/run/answer.js';
import { assess } from '../../../kinds/triage/run/assess.js';
import { checkCitations } from '../../../kinds/triage/run/observations.js';
import { madeUpRun, times } from '../../domain/report/made-up-run.js';

describe('reading an answer', () => {
  it.each([
    ['Verdict: **code_bug**', 'code_bug'],
    ['This is not a code bug, it is user error.', 'user_error'],
    ['It is either user_error or code_bug.', undefined],
    ['{"verdict": "code_bug", "summary": "cut off', 'code_bug'],
    ['{"verdict": "maybe", "summary": "a code bug?", "evidence": []}', undefined],
    ['{"verdict": "code_bug", "summary": "", "evidence": ["a bare quote"]}', 'code_bug'],
    ['', undefined],
    ['{"verdict": null, "summary": "a code bug?"}', undefined],
    ['user_error', 'user_error'],
    ['unknown\n', 'unknown'],
    ['__Verdict__: code_bug', 'code_bug'],
    ['**User error**\n\nA code bug would have left a stack trace.', 'user_error'],
    ['A user error, made for some unknown reason.', 'user_error'],
    ['The cause is unknown because the logs have rotated.', 'unknown'],
    ['error: unknown option --triage', undefined],
    ["I don't think that this is a code bug.", undefined],
    ['It doesn’t look like a code bug so it must be user error', 'user_error'],
  ])('%j is ill-formed, and says %s', (text, verdict) => {
    expect(readAnswer(text)).toMatchObject({ wellFormed: false, verdict });
  });

  const evidence = [{ source: 'logs', quote: 'refused {"order": "7}"' }];
  const json = JSON.stringify({ verdict: 'code_bug', summary: '', evidence });

  it.each([
    [`~~~json\n${json}\n~~~`, true],
    [`\`\`\`\` JSONC\r\n${json}\r\n\`\`\`\`\r\n`, true],
    [`{"level": "info"}\n${json}\n{"level": "done"}`, false],
    [
      `In if (x) { it fails. First I had {"verdict": "unknown"}, but:\n\`\`\`\n${json}\n\`\`\` See \${y}.`,
      false,
    ],
  ])('finds the JSON in %j', (text, wellFormed) => {
    expect(readAnswer(text)).toMatchObject({ verdict: 'code_bug', wellFormed, citations: evidence });
  });

  it('takes an empty quote for no citation, since it occurs in any text', () => {
    expect(
      readAnswer('{"verdict": "code_bug", "summary": "", "evidence": [{"source": "logs", "quote": " "}]}')
        .citations,
    ).toEqual([]);
  });
});

describe('the tag', () => {
  const row = 'id=7 | status=held';
  const looked = [
    { type: 'tool_result', seq: 1, output: row, facts: { source: 'database', tables: ['public.orders'] } },
  ];

  it.each([
    ['prose that quotes the evidence', `Verdict: code_bug, from \`${row}\``, looked, 'wrong_verdict'],
    ['evidence as one string', `{"verdict": "code_bug", "evidence": "${row}"}`, looked, 'wrong_verdict'],
    ['prose that quotes only the report', 'Verdict: code_bug, as "it is stuck"', looked, 'no_ground'],
  ])('of a wrong verdict with %s', async (_, text, trace, tag) => {
    expect(await tagOf(text, trace, [{ text: 'held', contains: 'held' }])).toBe(tag);
  });

  it('is not under_claim for an agent that looked at nothing, on a card with no evidence', async () => {
    const text = '{"verdict": "unknown", "summary": ""}';
    expect([await tagOf(text, [], []), await tagOf(text, looked, [])]).toEqual([
      'wrong_table',
      'under_claim',
    ]);
  });

  it.each([
    ['one row, wrapped', 'id=8 |\n  status=held', '8', undefined],
    ['two rows, run together', 'id=7 | status=paid id=8 | status=held', '7', 'over_claim'],
  ])("goes by the source's own lines, for a quote of %s", async (_, quote, id, tag) => {
    const rows = [{ ...looked[0], output: 'id=7 | status=paid\r\nid=8 | status=held' }];
    const text = writeAnswer('user_error', '', [{ source: 'database', quote }]);
    expect(await tagOf(text, rows, [{ text: 'held', contains: [`id=${id}`, 'held'] }])).toBe(tag);
  });

  async function tagOf(text, trace, evidence) {
    const card = { verdict: 'user_error', evidence };
    const attempt = { card, answer: readAnswer(text), trace, sources: [], confirmed: [] };
    return (await assess(attempt, () => expect.unreachable())).findings.failure;
  }
});

describe('a citation', () => {
  const isReal = (quote, observation, declared = ['logs']) =>
    checkCitations(
      [{ source: 'logs', quote }],
      [{ text: 'order  7\nis stuck', tables: [], ...observation }],
      declared,
    )[0].found.length > 0;

  it('may differ in spacing, and in nothing else', () => {
    expect([isReal('order 7 is stuck', {}), isReal('order 8 is stuck', {})]).toEqual([true, false]);
  });

  it("is not made real by an agent's own echo, where the source itself can be asked", () => {
    expect([isReal('order 7', { own: true }), isReal('order 7', { own: true }, [])]).toEqual([false, true]);
  });
});

describe('the decision', () => {
  /** `effectOf` gives the judge's opinion of a failure on the nth card. */
  function decisionOn(grid, { effectOf = (_n) => undefined, undated = 0, rag = {}, threads = ['t'] } = {}) {
    const variants = Object.keys(grid).map((id) =>
      id === 'rag' ? { id, triage: { precedents: true }, ...rag } : { id },
    );
    const { run, results } = madeUpRun(grid, {
      suite: { variants, threads: { path: 'threads' } },
      result({ outcome, variant, case: id }) {
        const n = Number(id.slice(1));
        const failed = outcome === 'fail';
        const precedents =
          n > undated
            ? { threads, shown: variant === 'rag', effect: failed ? effectOf(n) : undefined }
            : undefined;
        const findings = {
          kind: 'triage',
          expected: 'unknown',
          failure: failed ? 'over_claim' : undefined,
          precedents,
        };
        return outcome === 'error' ? {} : { findings };
      },
    });
    return triageReport.analysis.compute(
      { ...run, cases: run.cases.map((entry) => ({ ...entry, kind: 'triage' })) },
      results,
    ).decision;
  }
  const mostlyRight = `${times(12, 'PFF')} ${times(20, 'PPP')}`;

  it.each([
    ['nothing changes on 5 cards', times(5, 'P'), times(5, 'P'), 'not_enough_evidence'],
    ['all 5 cards break', times(5, 'P'), times(5, 'F'), 'not_enough_evidence'],
    ['nothing changes on 12 cards', times(12, 'F'), times(12, 'F'), 'not_enough_evidence'],
    ['nothing changes on 32 cards', times(32, 'F'), times(32, 'F'), 'dont_build'],
    ['a real gain is too small to pay', times(300, 'F'), `${times(9, 'P')} ${times(291, 'F')}`, 'dont_build'],
    ['the gain is exactly what pays', times(50, 'FFF'), `${times(15, 'PFF')} ${times(35, 'FFF')}`, 'build'],
    ['the gain may be luck', times(20, 'F'), `${times(4, 'P')} ${times(16, 'F')}`, 'not_enough_evidence'],
    [
      'many attempts ended in error',
      times(20, 'F'),
      `${times(15, 'P')} ${times(5, 'E')}`,
      'not_enough_evidence',
    ],
  ])('when %s', (_, plain, rag, answer) => {
    expect(decisionOn({ plain, rag })).toMatchObject({ answer, basis: 'measured' });
  });

  it('is not diluted by cards that could be shown no thread', () => {
    const grid = { plain: times(300, 'F'), rag: `${times(291, 'F')} ${times(9, 'P')}` };
    expect(decisionOn(grid, { undated: 291 }).answer).toBe('build');
  });

  it('is not "don\'t build" when no card was given a thread', () => {
    const grid = { plain: times(32, 'F'), rag: times(32, 'F') };
    expect(decisionOn(grid, { threads: [] })).toMatchObject({
      answer: 'not_enough_evidence',
      reasons: expect.arrayContaining([expect.stringContaining('No past thread was retrieved')]),
    });
  });

  it('is "don\'t build" when an agent fails none of enough cards', () => {
    const answers = [5, 32].map((cards) => decisionOn({ plain: times(cards, 'PPP') }).answer);
    expect(answers).toEqual(['not_enough_evidence', 'dont_build']);
  });

  it('measures nothing between variants that differ in more than threads', () => {
    const grid = { plain: times(20, 'F'), rag: times(20, 'P') };
    expect(decisionOn(grid, { rag: { instructions: 'Be careful' } })).toMatchObject({
      answer: 'not_enough_evidence',
      basis: 'none',
    });
  });

  it.each([
    ['would change nothing', () => 'nothing', 'dont_build'],
    ['would mostly do harm', (n) => (n > 2 ? 'worse' : 'fixed'), 'dont_build'],
    ['would fix everything, which is yet to be measured', () => 'fixed', 'not_enough_evidence'],
    [
      'would not help the one card that it answered on',
      (n) => (n === 1 ? 'nothing' : undefined),
      'not_enough_evidence',
    ],
  ])('when the judge alone says that threads %s', (_, effectOf, answer) => {
    expect(decisionOn({ plain: mostlyRight }, { effectOf })).toMatchObject({ answer, basis: 'judged' });
  });
});
