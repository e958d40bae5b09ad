import { z } from 'zod';

const shorthand = /^@(hourly|daily|midnight|weekly|monthly|yearly|annually|every \d+[smhd])$/;

/**
 * The shape of a crontab line. Temporal checks the fields themselves. It would also take six, reading
 * the last as a year where other schedulers read the first as seconds, so six are refused.
 */
export const cron = z
  .string()
  .max(200)
  .overwrite((line) => line.trim().replace(/\s+/g, ' '))
  .refine(
    (line) => shorthand.test(line) || /^[\w*?,/-]+( [\w*?,/-]+){4}$/.test(line),
    'expected five fields (minute hour day month weekday) such as "30 2 * * MON-FRI", or @daily, or "@every 6h"',
  );

export const timeZone = z
  .string()
  .trim()
  .overwrite((name) => zoneNamed(name) ?? name)
  .refine((name) => zoneNamed(name) !== undefined, 'expected an IANA time zone, such as Europe/Paris or UTC');

function zoneNamed(name: string): string | undefined {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    // Intl also takes offsets, which Temporal does not, and turns some current names into older ones.
    if (/^[+-]/.test(known)) return undefined;
    return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    return undefined;
  }
}

/** cron fires when either the day or the weekday matches. Temporal wants both, so it gets a line for each. */
export function temporalCronLines(line: string): string[] {
  const [minute, hour, day = '*', month, weekday = '*'] = line.split(' ');
  if ([day, weekday].some((field) => /^[*?]/.test(field))) return [line];
  return [`${minute} ${hour} ${day} ${month} *`, `${minute} ${hour} * ${month} ${weekday}`];
}
