/** A whole kind of case, to show that one needs nothing outside its folder: spell a word backwards. */
import { z } from 'zod';
import { paragraph } from '../../../domain/report/layout/table.js';
import { caseFields } from '../../../domain/suite/fields.js';

const written = z.strictObject({ ...caseFields, word: z.string() });
const backwards = (word) => [...word].reverse().join('');

export const toy = {
  schema: {
    name: 'toy',
    case: written.extend({ kind: z.literal('toy') }),
    findings: z.object({ kind: z.literal('toy'), wrongLetters: z.int() }),
    suiteFields: { slips: z.int().optional() },
    agents: { echo: { spec: z.literal('echo'), runs: 'worker', modelFree: true } },
    runsCommands: () => false,
    describe: ({ word }) => ({ task: word }),
  },

  load: async () => ({
    identifyingKeys: ['word'],
    written,
    reader: () => ({
      async read(entry) {
        const fields = entry.parse(written);
        return fields && { kind: 'toy', ...fields };
      },
    }),
  }),

  run: async () => ({
    evidence: z.null(),
    replayable: () => true,
    agents: {
      echo: { run: async ({ testCase }) => ({ answer: testCase.word, stop: { reason: 'answered' } }) },
    },
    demands: () => ({ machine: false }),
    open: async ({ word }) => ({
      system: 'Spell the word backwards.',
      task: word,
      tools: [],
      applyReference: async () => backwards(word),
      collect: async () => null,
      close: async () => undefined,
    }),
    async grade({ word }, _, { ending, suite }) {
      const wrongLetters = [...backwards(word)].filter((letter, at) => ending.answer[at] !== letter).length;
      const outcome = wrongLetters <= (suite.slips ?? 0) ? 'pass' : 'fail';
      return { outcome, reason: `${wrongLetters} wrong`, findings: { kind: 'toy', wrongLetters } };
    },
  }),

  report: {
    analysis: {
      schema: z.object({ wrongLetters: z.int() }),
      compute: (_, results) => ({
        wrongLetters: results.reduce((sum, { findings }) => sum + findings.wrongLetters, 0),
      }),
      blocks: ({ wrongLetters }) => paragraph(`${wrongLetters} letters were wrong.`),
    },
  },
};
