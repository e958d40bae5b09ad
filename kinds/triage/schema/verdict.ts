import { z } from 'zod';

export const verdict = z.enum(['user_error', 'code_bug', 'unknown']);

export type Verdict = z.infer<typeof verdict>;

const lettersOf = (text: string) => text.toLowerCase().replace(/[\s_-]+/g, '');

/** The name that a person or a model meant, whatever its letter case and spacing. */
export function nameAmong<Name extends string>(names: readonly Name[], text: string): Name | undefined {
  return names.find((name) => lettersOf(name) === lettersOf(text));
}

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
