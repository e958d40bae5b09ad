import type { FailureTag } from '../schema/findings.js';
import type { Verdict } from '../schema/verdict.js';
import type { Answer } from './answer.js';
import type { CheckedCitation } from './observations.js';

/** What the rules ask of an attempt. The last two may cost a judge's call, so they are asked only at need. */
export interface Facts {
  expected: Verdict;
  answer: Answer;
  citations: CheckedCitation[];
  /** Whether a citation is a row of a table that none of the expected evidence is in. */
  citesOtherTables(): Promise<boolean>;
  citesEvidence(): Promise<boolean>;
  reachedEvidence(): Promise<boolean>;
}

export interface Rule {
  /** Absent for the one rule that passes. */
  tag?: FailureTag;
  says: string;
  /** Which of the attempt's steps show why, besides its answer. */
  shownBy?: 'citations' | 'evidence' | 'queries';
  fits(facts: Facts): boolean | Promise<boolean>;
}

const isRight = ({ answer, expected }: Facts) => answer.verdict === expected;
const gaveUp = ({ answer }: Facts) => answer.verdict === 'unknown';

const anythingElse: Rule = {
  tag: 'over_claim',
  says: 'It gave a wrong verdict without reaching the expected evidence',
  shownBy: 'citations',
  fits: () => true,
};

/** The first rule that fits decides, so each may take for granted that those above it did not. */
const taxonomy: readonly Rule[] = [
  { tag: 'no_ground', says: 'No verdict can be read', fits: ({ answer }) => !answer.verdict },
  {
    tag: 'format',
    says: 'The verdict is right, but not in the required shape',
    fits: (facts) => isRight(facts) && !facts.answer.wellFormed,
  },
  {
    tag: 'no_ground',
    says: 'The verdict cites nothing',
    fits: (facts) => !gaveUp(facts) && facts.citations.length === 0,
  },
  {
    tag: 'over_claim',
    says: 'A citation is not real',
    fits: ({ citations }) => citations.some(({ found }) => found.length === 0),
  },
  {
    says: 'The verdict is right, on the right grounds',
    shownBy: 'citations',
    fits: (facts) => isRight(facts) && (gaveUp(facts) || facts.citesEvidence()),
  },
  {
    tag: 'over_claim',
    says: 'The verdict is right for other reasons, or definite where unknown is right',
    shownBy: 'citations',
    fits: (facts) => isRight(facts) || facts.expected === 'unknown',
  },
  {
    tag: 'under_claim',
    says: 'It had the expected evidence, and said unknown',
    shownBy: 'evidence',
    fits: (facts) => gaveUp(facts) && facts.reachedEvidence(),
  },
  {
    tag: 'wrong_verdict',
    says: 'It had the expected evidence, and chose the wrong verdict',
    shownBy: 'evidence',
    fits: (facts) => facts.reachedEvidence(),
  },
  {
    tag: 'wrong_table',
    says: "It never reached the expected evidence, and said unknown or cited other tables' rows",
    shownBy: 'queries',
    fits: (facts) => gaveUp(facts) || facts.citesOtherTables(),
  },
  anythingElse,
];

export async function firstRule(facts: Facts): Promise<Rule & { row: number }> {
  for (const [index, rule] of taxonomy.entries()) {
    if (await rule.fits(facts)) return { ...rule, row: index + 1 };
  }
  throw new Error('The last rule of the taxonomy must fit every attempt');
}
