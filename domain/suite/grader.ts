/** A grader that is a program of the user's, in any language. */
import { z } from 'zod';
import { commandAgent } from '../agents/outside.js';
import { contentHash, duration, path } from './fields.js';

export const writtenGrader = z.strictObject({
  command: z
    .array(z.string())
    .min(1)
    .describe('The program and its arguments. Words that name files are frozen with the run'),
  files: z.array(path).optional().describe('Further files to freeze, such as modules that it imports'),
  mounts: z.array(path).optional().describe("Folders of the worker's that it may read. They are not frozen"),
  env: commandAgent.shape.env,
  timeout: duration.optional().describe('1m by default'),
});

/** Its paths are relative to the suite. */
export const frozenGrader = writtenGrader.extend({
  /** From the path of each of its files to the stored content. */
  frozen: z.record(z.string(), contentHash).default({}),
});

export type WrittenGrader = z.infer<typeof writtenGrader>;
export type Grader = z.infer<typeof frozenGrader>;
