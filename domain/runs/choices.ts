import { z } from 'zod';
import { limits } from '../limits.js';

/** What a command may choose over what a suite's file says. */
export const suiteChoices = z.object({
  select: z
    .string()
    .max(10_000)
    .optional()
    .describe('An RE2 pattern: only the cases with a match in their id'),
  attempts: z.int().min(1).max(limits.attempts).optional(),
  model: z.string().optional().describe("PROVIDER/NAME, in place of the variants' models"),
});

export type SuiteChoices = z.infer<typeof suiteChoices>;
