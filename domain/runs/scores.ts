import { z } from 'zod';

/** Named numbers beside pass or fail. Comparisons take a higher one to be better. */
export const scores = z.record(z.string().min(1).max(100), z.number());

export type Scores = z.infer<typeof scores>;
