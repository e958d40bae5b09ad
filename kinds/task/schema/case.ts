import { z } from 'zod';
import { labelIn } from '../../../domain/runs/labels.js';
import { caseFields, contentHash } from '../../../domain/suite/fields.js';
import { frozenGrader } from '../../../domain/suite/grader.js';
import { harborSteps, harborTask } from './harbor.js';

const text = { expected: z.string(), ignoreCase: z.boolean().optional() };

const check = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['equals', 'contains', 'regex', 'choice']), ...text }),
  z.object({ type: z.literal('number'), expected: z.number(), tolerance: z.number().optional() }),
  z.object({ type: z.literal('json'), schema: z.record(z.string(), z.unknown()) }),
  z.object({ type: z.literal('judge'), criterion: z.string() }),
  z.object({ type: z.literal('command'), grader: frozenGrader }),
]);

export const taskCase = z.object({
  kind: z.literal('task'),
  ...caseFields,
  prompt: z.string(),
  /** The frozen folder that the workspace starts as. */
  files: contentHash.optional(),
  /** Whether the agent is given a shell. */
  shell: z.boolean().optional(),
  image: z.string().optional(),
  /** The `reference` agent runs `solution` in the workspace, and answers `reference`. */
  reference: z.string().optional(),
  solution: z.string().optional(),
  /** All must hold. */
  checks: z.array(check).default([]),
  /** For graders alone. */
  data: z.unknown().optional(),
  /** A task in Harbor's format, which has this in place of a workspace and checks. */
  harbor: harborTask.optional(),
});

/** The rules give only the first two. The others take a person's eye. */
export const failureTag = z.enum(['wrong_answer', 'unfinished', 'format', 'bad_check']);

export const taskFindings = z.object({
  kind: z.literal('task'),
  /** The start of the answer. */
  answer: z.string().optional(),
  /** In the case's order. `holds` is absent where a check was not made, or gave no verdict. */
  checks: z
    .array(z.object({ check: z.string(), holds: z.boolean().optional(), detail: z.string().optional() }))
    .default([]),
  failure: failureTag.optional(),
  label: labelIn(failureTag),
  steps: harborSteps.optional(),
});

export const taskEvidence = z.object({
  /** The blob of what the agent changed, where it had a workspace. */
  workspace: contentHash.optional(),
  steps: harborSteps.optional(),
});

export type Check = z.infer<typeof check>;
export type TaskCase = z.infer<typeof taskCase>;
export type TaskFindings = z.infer<typeof taskFindings>;
export type TaskEvidence = z.infer<typeof taskEvidence>;

export function hasGraderProgram({ checks }: Pick<TaskCase, 'checks'>): boolean {
  return checks.some(({ type }) => type === 'command');
}

/** Whether it is more than a question. */
export function hasWorkspace({ files, shell, solution }: TaskCase): boolean {
  return Boolean(files || shell || solution);
}
