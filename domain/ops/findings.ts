import { z } from 'zod';

export const opsFindings = z.object({ kind: z.literal('ops') });

export type OpsFindings = z.infer<typeof opsFindings>;
