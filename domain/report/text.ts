/** How reports write numbers, and how they make anyone's text safe to show. */
import prettyMs from 'pretty-ms';
import type { Estimate } from '../statistics/estimate.js';

/** Stands for a value that is undefined. */
export const none = '-';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const escapeSequence = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;
const unprintable = /[^\P{Cc}\n\t]|[\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Keeps lines and tabs. Drops terminal escapes, other controls, direction overrides and all that XML forbids. */
export function printable(text: string): string {
  return text.replace(escapeSequence, '').replace(/\r\n?/g, '\n').replace(unprintable, '');
}

/** Printable, on one line, and cut to `most` characters. */
export function oneLine(text: string, most = Number.POSITIVE_INFINITY): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  if (line.length <= most) return line;
  const characters = [...line];
  return characters.length <= most ? line : `${characters.slice(0, most - 1).join('')}…`;
}

/** 12,345 or, with `digits`, 4.5. */
export function formatNumber(value: number | null, digits = 0): string {
  return value === null ? none : value.toFixed(digits).replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ',');
}

/** 1 case, 2 cases. */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatNumber(count)} ${count === 1 ? noun : nouns}`;
}

/** 950, 4.4k, 187k, 1.2M. */
export function formatTokens(count: number | null): string {
  if (count === null || count < 999.5) return formatNumber(count);
  const [scaled, unit] = count < 999_500 ? [count / 1e3, 'k'] : [count / 1e6, 'M'];
  return `${formatNumber(scaled, scaled < 9.95 ? 1 : 0)}${unit}`;
}

/** 63.0%. Only all and nothing are written as 100% and 0%. */
export function formatPercent(share: number | null): string {
  if (share === null) return none;
  if (share === 0 || share === 1) return `${share * 100}%`;
  return `${Math.min(Math.max(share * 100, 0.1), 99.9).toFixed(1)}%`;
}

/** A difference of two shares, in percentage points: +8.3. */
export function formatPoints(difference: number | null): string {
  return formatSigned(difference, (size) => (size * 100).toFixed(1));
}

/** 0.812, 3.25, 1,204: three significant digits, or the whole number. */
export function formatScore(value: number | null): string {
  if (value === null || Math.abs(value) >= 100) return formatNumber(value);
  return Math.abs(value) < 1e-12 ? '0' : String(Number(value.toPrecision(3)));
}

/** How a comparison's differences are written: in points of pass rate, or in a score's own units. */
export function unitsOf({ score }: { score?: string }): {
  name: string;
  format(value: number | null): string;
} {
  if (score === undefined) return { name: 'points', format: formatPoints };
  return { name: `in ${oneLine(score)}`, format: (value) => formatSigned(value, formatScore) };
}

/** A change as a share of what there was: +12.5%. */
export function formatIncrease(share: number | null): string {
  return share === null ? none : `${formatPoints(share)}%`;
}

/** One word of a command that a person may paste into a shell. */
export function shellWord(text: string): string {
  return /^[\w.:/@+=,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function formatSigned(value: number | null, formatSize: (size: number) => string): string {
  if (value === null) return none;
  return `${value > 0 ? '+' : value < 0 ? '-' : ''}${formatSize(Math.abs(value))}`;
}

/** [32.4%, 85.8%] */
export function formatInterval(
  { low, high }: Pick<Estimate, 'low' | 'high'>,
  format = formatPercent,
): string {
  return low === null || high === null ? none : `[${format(low)}, ${format(high)}]`;
}

/** 63.0% [32.4%, 85.8%] */
export function formatEstimate(estimate: Estimate, format = formatPercent): string {
  const value = format(estimate.value);
  return estimate.low === null ? value : `${value} ${formatInterval(estimate, format)}`;
}

/** A significant p is never rounded up to 0.050. */
export function formatPValue(p: number | null): string {
  if (p === null) return none;
  return p < 0.001 ? '<0.001' : (p < 0.05 ? Math.min(p, 0.049) : p).toFixed(3);
}

/** 850ms, 4.2s, 1m 16s. */
export function formatMs(ms: number | null): string {
  return ms === null ? none : prettyMs(Math.round(ms), { secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

/** An unknown price is not a price of zero. */
export function formatUsd(usd: number | null): string {
  if (usd === null) return 'unknown';
  if (usd === 0) return '$0';
  return usd < 0.0001 ? '<$0.0001' : `$${formatNumber(usd, usd < 0.1 ? 4 : 2)}`;
}

/** a, b, c and 4 more. */
export function listOf(items: readonly string[], most: number): string {
  const rest = items.length - most;
  return `${items.slice(0, most).join(', ')}${rest > 0 ? ` and ${formatNumber(rest)} more` : ''}`;
}
