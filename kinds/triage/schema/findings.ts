import { z } from 'zod';
import { labelIn } from '../../../domain/runs/labels.js';
import { sourceName } from './sources.js';
import { verdict } from './verdict.js';

export const failureTag = z.enum([
  'over_claim',
  'under_claim',
  'wrong_table',
  'wrong_verdict',
  'no_ground',
  'format',
]);

/** What the nearest past threads would plausibly have done to a failed attempt. */
export const precedentEffect = z.enum(['fixed', 'nothing', 'worse']);

const step = z.int().describe("An event's seq in the attempt's trace");

export const triageFindings = z.object({
  kind: z.literal('triage'),
  expected: verdict,
  /** Absent when none could be read. */
  verdict: verdict.optional(),
  /** The row of the taxonomy that fitted, from 1. Absent when the attempt is unscored. */
  rule: z.int().optional(),
  /** The rule's tag, which a label never changes. `failureOf` gives the tag in force. */
  failure: failureTag.optional(),
  /** The steps behind the rule. */
  steps: z.array(step),
  /** A real citation with no step was found in the source itself. */
  citations: z.array(
    z.object({ source: z.string(), quote: z.string(), real: z.boolean(), step: step.optional() }),
  ),
  /** The card's expected evidence. What the rules did not need to know is left out. */
  evidence: z.array(
    z.object({
      text: z.string(),
      source: sourceName.optional(),
      cited: z.boolean().optional(),
      reached: z.boolean().optional(),
      steps: z.array(step),
    }),
  ),
  /** The nearest past threads: shown to the agent, or else weighed by the judge after a failure. */
  precedents: z
    .object({
      threads: z.array(z.string()),
      shown: z.boolean(),
      effect: precedentEffect.optional(),
      reason: z.string().optional(),
    })
    .optional(),
  label: labelIn(failureTag),
});

export type FailureTag = z.infer<typeof failureTag>;
export type PrecedentEffect = z.infer<typeof precedentEffect>;
export type TriageFindings = z.infer<typeof triageFindings>;

/** The tag in force: a person's where there is one, else the rule's. */
export function failureOf(findings: Pick<TriageFindings, 'failure' | 'label'>): FailureTag | undefined {
  return findings.label?.tag ?? findings.failure;
}
