/** What is stored about a run that stops once its gate is decided. */
import { z } from 'zod';
import { gate, gateRules, verdict } from '../report/gate-rules.js';
import { handle } from '../suite/fields.js';

export const untilDecided = z.object({
  baselineRun: handle.optional().describe('Where the baselines are not variants of this run'),
  pairs: z.array(z.object({ baseline: z.string(), candidate: z.string() })).min(1),
  rules: gateRules,
  looks: z.int().min(1),
  caseOrder: z.array(z.string()).optional().describe('Where a look follows a batch of cases, not a round'),
});

export const decision = z.object({
  verdict: verdict.describe("The worst of its gates'"),
  look: z.int().describe('The look at which the run stopped'),
  looks: z.int(),
  gates: z.array(gate.extend({ baseline: z.string().describe('RUN:VARIANT'), candidate: z.string() })),
});

export type UntilDecided = z.infer<typeof untilDecided>;
export type Decision = z.infer<typeof decision>;
