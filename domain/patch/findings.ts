import { z } from 'zod';

export const patchFindings = z.object({ kind: z.literal('patch') });

export type PatchFindings = z.infer<typeof patchFindings>;
