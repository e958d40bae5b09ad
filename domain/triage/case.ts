import { z } from 'zod';
import { caseFields } from '../suite/fields.js';

export const triageCase = z.object({ kind: z.literal('triage'), ...caseFields });

export type TriageCase = z.infer<typeof triageCase>;
