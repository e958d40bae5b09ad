import { z } from 'zod';

/** Each check is absent where the task has none of its sort. */
export const opsFindings = z.object({
  kind: z.literal('ops'),
  provider: z.string(),
  verifierPassed: z.boolean().optional(),
  expectMet: z.boolean().optional(),
  cliExpectMet: z.boolean().optional(),
});

export type OpsFindings = z.infer<typeof opsFindings>;
