/** What a grader program reads on stdin and prints on stdout. Both are published, as types and as JSON Schema. */
import { z } from 'zod';
import { traceEvent } from '../trace/events.js';
import { scores } from './scores.js';

const mostScores = 50;

export const graderInput = z.object({
  case: z
    .looseObject({
      id: z.string(),
      kind: z.string(),
      labels: z.record(z.string(), z.string()),
      prompt: z.string().describe("The case's text"),
    })
    .describe("With every other field of its kind, such as a task's reference and data"),
  answer: z.string().describe("The agent's last message, or what its program printed"),
  trace: z.array(traceEvent).describe("The events of the agent's work"),
});

export const graderOutput = z.object({
  pass: z
    .boolean()
    .optional()
    .describe("Needed of a task's check. One of the suite's graders only adds scores"),
  scores: scores
    .refine((named) => Object.keys(named).length <= mostScores, `more than the limit of ${mostScores} scores`)
    .optional(),
  reason: z.string().nullish(),
});

export type GraderInput = z.infer<typeof graderInput>;
export type GraderOutput = z.infer<typeof graderOutput>;
