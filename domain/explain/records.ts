/** What is stored about a run that `retrial explain` makes. */
import { z } from 'zod';
import { limits } from '../limits.js';

export const explainRequest = z.object({
  variants: z.array(z.string()).min(1).optional().describe('Only the failures of these variants'),
  remedies: z.array(z.string()).min(1).optional().describe('Only the remedies with these ids'),
  model: z
    .string()
    .optional()
    .describe("A stronger model to try: PROVIDER/NAME, or a name from the suite's models"),
  attempts: z
    .int()
    .min(1)
    .max(limits.attempts)
    .optional()
    .describe('For each remedy and the control, at each case'),
  steps: z.boolean().default(true).describe('Whether to search for the step where each attempt went wrong'),
});

export const triedRemedy = z.object({
  id: z.string(),
  title: z.string(),
  ceiling: z.boolean().describe("It uses the case's answer, so it shows the most that could be gained"),
  variant: z.string().describe("The variant that tries it, in the explanation's run"),
});

/** A case at which a variant failed. */
const failedCase = z.object({
  case: z.string(),
  /** `calls` is 0 where the attempt is not to be searched. */
  failures: z.array(z.object({ attempt: z.int(), calls: z.int() })),
  /** The variant's other attempts at it that passed. */
  passes: z.int(),
  /** What the dearest of its attempts cost. */
  usd: z.number().nullable(),
});

/** A variant of the parent run. */
const subject = z.object({
  variant: z.string(),
  control: z.string(),
  remedies: z.array(triedRemedy),
  notes: z.array(z.string()),
  cases: z.array(failedCase),
});

export const explainPlan = z.object({ subjects: z.array(subject) });

/** An attempt of a search for a step. It is an extra attempt of the control, so it is in no rate. */
const probe = z.object({
  case: z.string(),
  variant: z.string(),
  attempt: z.int(),
  from: z.object({ variant: z.string(), attempt: z.int() }),
  at: z.int(),
  confirms: z.int().optional(),
});

/** The probes that were chosen together. It is written before any of them is made, and never changed. */
export const stage = z.object({ format: z.literal(1), probes: z.array(probe) });

export type ExplainRequest = z.input<typeof explainRequest>;
export type Subject = z.infer<typeof subject>;
export type Probe = z.infer<typeof probe>;
