import { z } from 'zod';
import { contentHash } from '../../../domain/suite/fields.js';

export const patchEvidence = z.object({
  /** The blob of the agent's diff against the base. Empty when it changed nothing. */
  patch: contentHash,
  /** Why the patch cannot be graded on its merits, if it cannot: it does not apply, or is too large. */
  rejected: z.string().optional(),
});

export type PatchEvidence = z.infer<typeof patchEvidence>;
