import { earliestMs, readMoment } from '../../../schema/moment.js';
import type { SourceSetting } from '../../../schema/sources.js';
import { holdsAll, type Logs } from '../source.js';
import { scanLines } from './lines.js';

const stamp = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?/;

export function logFiles(folder: string, { limit, timeout }: SourceSetting<'logs', 'files'>): Logs {
  return {
    async search(words, { signal, asOf = Number.POSITIVE_INFINITY }) {
      let hits: { at: number; text: string }[] = [];
      const newest = (count: number) => hits.sort((a, b) => a.at - b.at).slice(-count);
      // A line with no time of its own, such as a frame of a stack trace, belongs to the line before.
      let lastStamp = '';
      await scanLines(folder, { timeout, signal }, ({ number, text }) => {
        lastStamp = stamp.exec(text)?.[0] ?? (number === 1 ? '' : lastStamp);
        if (!text.trim() || !holdsAll(text, words)) return false;
        const moment = readMoment(lastStamp);
        const at = moment ? earliestMs(moment) : 0;
        if (at <= asOf) hits.push({ at, text });
        if (hits.length > 4 * limit) hits = newest(limit + 1);
        return false;
      });
      return { items: newest(limit).map(({ text }) => text), more: hits.length > limit };
    },
  };
}
