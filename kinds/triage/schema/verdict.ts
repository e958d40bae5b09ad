import { z } from 'zod';
import { nameAmong } from '../../../domain/suite/suggest.js';

export const builtInVerdicts = ['user_error', 'code_bug', 'unknown'] as const;

/** One of the built-in verdicts, or of the suite's own. */
export const verdict = z.string();

export type Verdict = z.infer<typeof verdict>;

/** The suite's `verdicts`. A report writes `none` where no verdict could be read. */
export const ownVerdicts = z
  .record(
    z
      .string()
      .regex(/^[a-z][a-z0-9]*(_[a-z0-9]+)*$/, 'use small letters, digits and underscores, as in config_error')
      .refine((name) => !nameAmong([...builtInVerdicts, 'none'], name), 'is taken by a built-in verdict'),
    z.string().trim().min(1),
  )
  .describe('Further verdicts, each with when to give it');

type HasVerdicts = { verdicts?: z.infer<typeof ownVerdicts> };

export function verdictsOf({ verdicts = {} }: HasVerdicts): Verdict[] {
  return ['user_error', 'code_bug', ...Object.keys(verdicts), 'unknown'];
}

/** What the prompts say of the verdicts. */
export function verdictTerms(suite: HasVerdicts): { choices: string; own: { name: string; when: string }[] } {
  const own = Object.entries(suite.verdicts ?? {}).map(([name, when]) => ({ name, when }));
  return { choices: verdictsOf(suite).join(' | '), own };
}

/** Takes `User Error` for `user_error`. */
export function writtenVerdict(verdicts: readonly Verdict[]): z.ZodType<Verdict, string> {
  return z.string({ error: `expected one of ${verdicts.join(', ')}` }).transform((text, context) => {
    const found = nameAmong(verdicts, text);
    if (!found) context.addIssue(`${JSON.stringify(text)} is not a verdict: use ${verdicts.join(', ')}`);
    return found ?? z.NEVER;
  });
}
