import { z } from 'zod';
import type { KindSchema } from '../../../domain/kind-parts.js';
import type { Change } from '../../../domain/reruns/change.js';
import type { TriageAnalysis } from '../report/schema.js';
import { type TriageCase, triageCase } from './case.js';
import { failureTag, triageFindings } from './findings.js';
import { triageSuiteFields, triageVariantFields } from './settings.js';

const agents = { baseline: { spec: z.literal('baseline'), runs: 'worker', modelFree: true } } as const;

declare module '../../../domain/kinds.js' {
  interface KindTypes {
    triage: {
      case: typeof triageCase;
      findings: typeof triageFindings;
      suiteFields: typeof triageSuiteFields;
      variantFields: typeof triageVariantFields;
      agent: (typeof agents)[keyof typeof agents]['spec'];
      analysis: TriageAnalysis;
    };
  }
}

export const triageSchema: KindSchema<TriageCase> = {
  name: 'triage',
  case: triageCase,
  findings: triageFindings,
  suiteFields: triageSuiteFields,
  variantFields: triageVariantFields,
  agents,
  runsCommands: () => false,
  describe: ({ report }) => ({ task: report }),
  failureTags: failureTag.options,
  rerun: {
    caseFields: { verdict: 'grading', evidence: 'grading', notes: 'grading', author: 'grading' },
    suiteKeys: ({ triage }): Record<string, Change> =>
      triage?.precedents ? {} : { threads: 'grading', search: 'grading' },
    /** Moves the threads' content from among the suite's files, since most agents never see it. */
    comparable(suite) {
      if (!suite.threads) return suite;
      const { threads: content = '', ...files } = suite.files;
      return { ...suite, files, threads: Object.assign({ content }, suite.threads) };
    },
  },
};
