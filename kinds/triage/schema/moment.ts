import { z } from 'zod';

const dayMs = 24 * 60 * 60 * 1000;
const shape = /^(\d{4}-\d\d-\d\d)(?:[T ]+(\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A day as `2025-03-04`, or an instant in UTC. Undefined for anything else, `03/04/2025` included. */
export function readMoment(text: string): string | undefined {
  const [, day, time, zone = 'Z'] = shape.exec(text.trim()) ?? [];
  if (!day || !z.iso.date().safeParse(day).success) return undefined;
  if (!time) return day;
  const offset = /^[+-]/.test(zone) ? zone.replace(':', '').padEnd(5, '0') : 'Z';
  const ms = Date.parse(`${day}T${time.replace(',', '.')}${offset}`);
  return Number.isNaN(ms) ? undefined : new Date(ms).toISOString();
}

const help = 'expected a date such as 2025-03-04, or a time such as 2025-03-04T13:20:00Z';

/** A time with no zone is in UTC. */
export const moment = z.string({ error: help }).transform((text, context) => {
  const read = readMoment(text);
  if (!read) context.addIssue(help);
  return read ?? z.NEVER;
});

export function earliestMs(moment: string): number {
  return Date.parse(moment);
}

/** A bare day lasts until its midnight. */
export function latestMs(moment: string): number {
  return Date.parse(moment) + (moment.includes('T') ? 0 : dayMs - 1);
}
