import { z } from 'zod';
import { suiteChoices } from '../runs/choices.js';

/** What to make again. With nothing set: the errors, and what changed. */
export const rerunRequest = z.object({
  errors: z.boolean().optional().describe('The attempts that ended in an error, or were never made'),
  changed: z.boolean().optional().describe('The attempts whose case, variant, model or grading has changed'),
  failures: z.boolean().optional().describe('One more attempt for each failure. These stay out of the rates'),
  attempts: suiteChoices.shape.attempts.describe('Raises the attempts per case and variant to this'),
  select: suiteChoices.shape.select,
  variants: z.array(z.string()).min(1).optional().describe('Only these variants'),
});

export const regradeRequest = z.object({
  judge: z.array(z.string()).min(1).optional().describe("Names from the suite's models, or PROVIDER/NAME"),
});

export type RerunRequest = z.infer<typeof rerunRequest>;
export type RegradeRequest = z.infer<typeof regradeRequest>;
