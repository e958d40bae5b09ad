import { z } from 'zod';

/** The suite's `search:` key. */
export const searchSettings = z.strictObject({
  mode: z.enum(['keyword', 'vector', 'hybrid']).optional(),
});

export type SearchSettings = z.infer<typeof searchSettings>;
