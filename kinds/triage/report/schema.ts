/** The triage part of a report. */
import { z } from 'zod';
import { stability } from '../../../domain/report/cell.js';
import { estimate } from '../../../domain/statistics/estimate.js';
import { paired } from '../../../domain/statistics/paired.js';
import { failureTag, precedentEffect } from '../schema/findings.js';

/** A value for each built-in verdict, and for any that the suite adds. */
function byVerdict<Value extends z.ZodType>(value: Value) {
  return z.object({ user_error: value, code_bug: value, unknown: value }).catchall(value);
}

const leftOut = z.number().describe('The share of the planned attempts that have no score');
const atMost = z.number().nullable().describe('The largest gain in pass rate that the cards leave open');

/** The judge's opinion of what the nearest past threads would have done to a variant's failures. */
const addressable = z.object({
  cards: z.int(),
  leftOut,
  effects: z.record(precedentEffect, z.int()),
  unjudged: z.int(),
  share: estimate.describe('Of the judged failures, those that would have been fixed'),
  atMost,
  harmful: z.boolean().describe('Whether significantly more cards would be made worse than fixed'),
});

/** Extra attempts count only towards `stability`. */
const variantTriage = z.object({
  id: z.string(),
  scored: z.int(),
  failed: z.int(),
  failures: z.record(failureTag, z.int()).describe("By the tag in force: a person's, or else the rule's"),
  confusion: byVerdict(
    byVerdict(z.int()).extend({ none: z.int().describe('No verdict could be read') }),
  ).describe('Attempts by right verdict, then by that given'),
  stability: z.record(stability, z.int()),
  addressable: addressable.nullable(),
});

/** A variant that was shown past threads, against its twin that was not. */
const measurement = paired.extend({
  baseline: z.string(),
  candidate: z.string(),
  pValue: z.number().nullable().describe("Two-sided, adjusted by Holm's method over the measurements"),
  fixed: z.int().describe('Passes gained, summed over the cards that gained'),
  broken: z.int().describe('Passes lost, summed over the cards that lost'),
  overClaims: z.object({ baseline: z.int(), candidate: z.int() }),
  leftOut,
  atMost,
});

const agreement = z.object({
  labelled: z.int(),
  agreed: z.int(),
  share: estimate,
  overrules: z.array(z.object({ rule: failureTag, person: failureTag, attempts: z.int() })),
});

const decision = z.object({
  answer: z.enum(['build', 'dont_build', 'not_enough_evidence']),
  basis: z.enum(['measured', 'judged', 'none']),
  worthwhile: z.number().describe('The least gain in pass rate that would pay for retrieval'),
  reasons: z.array(z.string()),
});

export const triageReport = z.object({
  variants: z.array(variantTriage).describe('All but the reference and noop agents'),
  agreement: agreement.nullable().describe("Between the rules' tags and people's"),
  measurements: z.array(measurement),
  decision,
});

export type Addressable = z.infer<typeof addressable>;
export type VariantTriage = z.infer<typeof variantTriage>;
export type Measurement = z.infer<typeof measurement>;
export type Agreement = z.infer<typeof agreement>;
export type Decision = z.infer<typeof decision>;
export type TriageAnalysis = z.infer<typeof triageReport>;
