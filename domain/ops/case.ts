import { z } from 'zod';
import { caseFields } from '../suite/fields.js';

export const opsCase = z.object({ kind: z.literal('ops'), ...caseFields });

export type OpsCase = z.infer<typeof opsCase>;
