import { z } from 'zod';
import type { KindSchema } from '../../../domain/kind-parts.js';
import { failureTag, hasGraderProgram, hasWorkspace, type TaskCase, taskCase, taskFindings } from './case.js';
import { harborSettings } from './harbor.js';

const suiteFields = {
  harbor: harborSettings.optional().describe("For tasks in Harbor's format"),
  template: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("A task in which {{column}} stands for a cell. Each row that is no kind's own becomes one"),
};

declare module '../../../domain/kinds.js' {
  interface KindTypes {
    task: {
      case: typeof taskCase;
      findings: typeof taskFindings;
      suiteFields: typeof suiteFields;
      variantFields: Record<never, never>;
      agent: never;
      analysis: never;
    };
  }
}

export const taskSchema: KindSchema<TaskCase> = {
  name: 'task',
  case: taskCase,
  findings: taskFindings,
  suiteFields,
  runsCommands: (task) => Boolean(task.harbor) || hasWorkspace(task) || hasGraderProgram(task),
  describe: ({ prompt }) => ({ task: prompt }),
  failureTags: failureTag.options,
  rerun: {
    caseFields: { checks: 'grading', data: 'grading', reference: 'grading', solution: 'grading' },
    // The template is already part of each case.
    suiteKeys: () => ({ template: 'none', files: 'none', search: 'none' }),
  },
};
