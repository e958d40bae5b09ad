import { z } from 'zod';
import { nameAmong } from '../../../domain/suite/suggest.js';

export const verdict = z.enum(['user_error', 'code_bug', 'unknown']);

export type Verdict = z.infer<typeof verdict>;

/** Takes `User Error` for `user_error`. */
export const writtenVerdict = z
  .string({ error: `expected one of ${verdict.options.join(', ')}` })
  .meta({ examples: verdict.options })
  .transform((text, context) => {
    const found = nameAmong(verdict.options, text);
    if (!found)
      context.addIssue(`${JSON.stringify(text)} is not a verdict: use ${verdict.options.join(', ')}`);
    return found ?? z.NEVER;
  });
