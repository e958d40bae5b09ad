import { z } from 'zod';
import type { KindSchema } from '../../../domain/kind-parts.js';
import { path } from '../../../domain/suite/fields.js';
import type { PatchSummary } from '../report/summary.js';
import { type PatchCase, patchCase } from './case.js';
import { patchEvidence } from './evidence.js';
import { failureCause, patchFindings } from './findings.js';
import { patchSuiteFields, patchVariantFields } from './settings.js';

const agents = {
  baseline: { spec: z.literal('baseline'), runs: 'worker', modelFree: true },
  predictions: { spec: z.strictObject({ predictions: path }), runs: 'nowhere' },
} as const;

declare module '../../../domain/kinds.js' {
  interface KindTypes {
    patch: {
      case: typeof patchCase;
      findings: typeof patchFindings;
      suiteFields: typeof patchSuiteFields;
      variantFields: typeof patchVariantFields;
      agent: (typeof agents)[keyof typeof agents]['spec'];
      analysis: PatchSummary;
    };
  }
}

export const patchSchema: KindSchema<PatchCase> = {
  name: 'patch',
  case: patchCase,
  findings: patchFindings,
  suiteFields: patchSuiteFields,
  variantFields: patchVariantFields,
  agents,
  runsCommands: () => true,
  describe: ({ issue, reference }) => ({ task: issue, reference }),
  diff: { blobIn: (evidence) => patchEvidence.parse(evidence).patch, baseOf: ({ snapshot }) => snapshot },
  failureTags: failureCause.options,
  tagField: 'cause',
  mountsOf: ({ environment }) => environment.mounts,
  rerun: {
    // `source` and `origin` are only where the snapshot was found.
    caseFields: { reference: 'grading', test: 'grading', source: 'none', origin: 'none' },
    suiteKeys: ({ access = 'local' }) => ({
      // These two are already part of each case.
      repos: 'none',
      files: 'none',
      passMarks: 'grading',
      rubric: 'grading',
      ...(access === 'local' && { search: 'none' }),
    }),
    regraded: ['passMarks', 'rubric'],
  },
};
