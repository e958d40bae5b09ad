import parseDuration from 'parse-duration';
import { z } from 'zod';
import { limits } from '../limits.js';
import { InputError } from '../problems.js';

const unit = '(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)';
const durationHelp = 'expected a duration with a unit, such as 90s, 5m or 1h30m';
export const longestTimerMs = 2 ** 31 - 1;

export function toMs(duration: string): number {
  return Math.round(parseDuration(duration) ?? Number.NaN);
}

/** Stays text, so that a stored suite reads as it was written. `toMs` gives the number. */
export const timeSpan = z
  .string({ error: durationHelp })
  .trim()
  .toLowerCase()
  .regex(new RegExp(`^(?:\\d+(?:\\.\\d+)? ?${unit} ?)+$`), { error: durationHelp, abort: true });

/** A span that a timer can wait. */
export const duration = timeSpan.refine(
  (text) => toMs(text) > 0 && toMs(text) <= longestTimerMs,
  'expected between 1ms and 24 days',
);

/** For a flag or a variable, which `name` names in the refusal. */
export function durationMs(text: string, name: string, schema: z.ZodType<string> = duration): number {
  const parsed = schema.safeParse(text);
  if (!parsed.success) throw new InputError(`${name}: ${parsed.error.issues[0]?.message}`);
  return toMs(parsed.data);
}

/** The id of a case or variant. Any text will do: ids are escaped wherever they become keys or paths. */
export const id = z
  .union([z.string(), z.int()], { error: 'expected a name' })
  .pipe(z.coerce.string<string | number>().trim().normalize().min(1).max(limits.idLength))
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'control characters are not allowed in an id');

/** The id of a run or campaign, which people type on command lines and in URLs. */
export const handle = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$/,
    'use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit',
  );

export const path = z.string().trim().min(1);

/** A URL is stored and shown, so it may hold no user name or password. */
export function hasNoCredentials(url: string): boolean {
  return !/^https?:\/\/[^/]*@/i.test(url);
}

/** Secrets are named, never written. A key that ends in `Env` has its variable's value redacted. */
export const variableName = z
  .string()
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'expected the name of an environment variable, not its value');

export const labels = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean()]).pipe(z.coerce.string<string | number | boolean>()),
);

export const contentHash = z.string().regex(/^[0-9a-f]{64}$/);

/** What every case has, whatever its kind. */
export const caseFields = { id, labels: labels.default({}) };
