import { z } from 'zod';
import { caseFields } from '../suite/fields.js';

export const patchCase = z.object({ kind: z.literal('patch'), ...caseFields });

export type PatchCase = z.infer<typeof patchCase>;
