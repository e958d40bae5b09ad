import { z } from 'zod';
import { gate } from '../report/gate-rules.js';
import { pair } from '../report/pair.js';
import { estimate } from '../statistics/estimate.js';

const noticeEvent = z.enum(['regression', 'failure', 'cap']);

const firedVariant = z.object({
  id: z.string(),
  passRate: estimate,
  comparison: z
    .object({
      difference: estimate,
      onTheseCases: pair.shape.onTheseCases.optional(),
      summary: z.string(),
      beyondLuck: z.array(z.string()).optional().describe('The cases whose own change is significant'),
      warnings: z.array(z.string()).optional(),
      ...gate.pick({ verdict: true, reason: true, nextStep: true }).shape,
    })
    .optional()
    .describe('With the variant of the same id in the baseline'),
});

const delivery = z.object({
  id: z.string().describe('The webhook-id header'),
  event: noticeEvent,
  at: z.iso.datetime(),
  signed: z.boolean(),
  error: z.string().optional().describe('Why it did not arrive'),
});

/** One point of a campaign's trend. */
export const firing = z.object({
  format: z.literal(1),
  runId: z.string().describe('There is no such run where the suite could not be loaded'),
  workflowId: z.string().optional().describe("The firing's own, in Temporal"),
  at: z.iso.datetime(),
  commit: z.string().optional(),
  state: z.enum(['running', 'finished', 'cancelled', 'failed']),
  paused: z.boolean().optional().describe('Its run is under way, but starts no attempt. `reason` says why'),
  reason: z.string().optional(),
  baseline: z.string().optional().describe('The run that it was compared with'),
  verdict: gate.shape.verdict.optional().describe("The worst of its variants'"),
  stoppedEarly: z.boolean().optional().describe('With too few attempts to be a later baseline'),
  usd: z.number().default(0),
  variants: z.array(firedVariant).default([]),
  deliveries: z.array(delivery).default([]),
});

export type NoticeEvent = z.infer<typeof noticeEvent>;
export type Firing = z.infer<typeof firing>;
