import { describe, expect, it } from 'vitest';
import { readAnswer } from '../../domain/triage/answer.js';
import { checkCitations } from '../../domain/triage/observations.js';
import { triageAnalysis } from '../../domain/triage/report/analysis.js';
import { madeUpRun, times } from '../report/made-up-run.js';

describe('reading an answer', () => {
  it.each([
    ['Verdict: **code_bug**', 'code_bug'],
    ['This is not a code bug, it is user error.', 'user_error'],
    ['It is either user_error or code_bug.', undefined],
    ['{"verdict": "code_bug", "summary": "cut off', 'code_bug'],
    ['{"verdict": "maybe", "summary": "a code bug?", "evidence": []}', undefined],
    ['{"verdict": "code_bug", "summary": "", "evidence": ["a bare quote"]}', 'code_bug'],
    ['', undefined],
  ])('%j is ill-formed, and says %s', (text, verdict) => {
    expect(readAnswer(text)).toMatchObject({ wellFormed: false, verdict });
  });

  it('takes an empty quote for no citation, since it occurs in any text', () => {
    expect(
      readAnswer('{"verdict": "code_bug", "summary": "", "evidence": [{"source": "logs", "quote": " "}]}')
        .citations,
    ).toEqual([]);
  });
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
  function decisionOn(grid, { effectOf = (_n) => undefined, undated = 0, rag = {} } = {}) {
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
            ? { threads: [], shown: variant === 'rag', effect: failed ? effectOf(n) : undefined }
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
    return triageAnalysis.compute(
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
