import { z } from 'zod';

export const triageFindings = z.object({ kind: z.literal('triage') });

export type TriageFindings = z.infer<typeof triageFindings>;
