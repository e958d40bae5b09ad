import { z } from 'zod';
import { fromKinds, kindFields } from '../kinds.js';
import { limits } from '../limits.js';
import { searchSettings } from '../search/settings.js';
import { budget } from './budget.js';
import { contentHash, id, path } from './fields.js';
import { frozenGrader, writtenGrader } from './grader.js';
import { model } from './model.js';
import { sandboxSetting } from './sandbox.js';
import { storedVariant, writtenVariant } from './variant.js';

const attempts = z.int().min(1).max(limits.attempts);
const extraAttempts = z.int().min(0).max(limits.attempts);

export const writtenSuite = fromKinds(() =>
  z.strictObject({
    $schema: z.string().optional(),
    name: id.optional().describe("The file's name by default"),
    description: z.string().optional(),
    cases: z.union([path, z.array(path).min(1)]).describe('Files, folders and globs, relative to the suite'),
    attempts: attempts
      .optional()
      .describe('Per case and variant. 1 by default, unless the kind of case has its own'),
    extraAttempts: extraAttempts
      .optional()
      .describe('Further attempts where the results disagree. They stay out of the rates'),
    concurrency: z.int().min(1).max(limits.concurrency).default(4),
    budget: budget.default({}).describe('Per attempt'),
    maxUsd: z.number().positive().optional().describe('The run pauses once it has spent this much'),
    models: z.record(z.string(), model).default({}),
    judge: z
      .union([z.string(), z.array(z.string()).min(1)])
      .optional()
      .describe('The model or models that judge what code cannot'),
    graders: z.array(writtenGrader).optional().describe('Programs that add scores to every attempt'),
    sandbox: sandboxSetting.optional(),
    search: searchSettings.optional(),
    redact: z.array(z.string().min(1)).default([]).describe('RE2 patterns to keep out of traces'),
    variants: z.array(writtenVariant()).min(1).max(limits.variants),
    ...kindFields('suiteFields'),
  }),
);

/** A suite as frozen in a run. Paths stay as written; their content is in `files`. */
export const storedSuite = fromKinds(() =>
  writtenSuite().extend({
    name: id,
    attempts,
    extraAttempts,
    variants: z.array(storedVariant()).min(1),
    graders: z.array(frozenGrader).optional(),
    /** The absolute folder that paths are relative to. Only mounts are read from it after submission. */
    folder: z.string(),
    /** Files and folders that the suite's own keys name, from the path as written to the stored content. */
    files: z.record(z.string(), contentHash).default({}),
  }),
);

export type WrittenSuite = z.infer<ReturnType<typeof writtenSuite>>;
export type SuiteInput = z.input<ReturnType<typeof writtenSuite>>;
export type Suite = z.infer<ReturnType<typeof storedSuite>>;

export function judgesOf({ judge }: Pick<WrittenSuite, 'judge'>): string[] {
  return [judge ?? []].flat();
}
