import { InputError } from '../../domain/problems.js';
import type { GatedComparison } from '../../domain/report/gate.js';
import { type ComparisonLayout, comparisonBlocks } from '../../domain/report/layout/comparison-blocks.js';
import { markdownText } from './markdown.js';

/** GitHub refuses a comment of over 65,536 characters. The rest is room for what a workflow adds. */
const mostBytes = 60_000;

/** A comment for a pull request. Unless `full`, it lists as many changed cases as fit in one. */
export function comparisonMarkdown(
  comparison: GatedComparison,
  { full = false, dashboard }: { full?: boolean; dashboard?: string },
): string {
  const base = dashboard === undefined ? undefined : dashboardUrl(dashboard);
  const traces: ComparisonLayout = base
    ? {
        traceUrl: ({ runId, variant }, id, attempt) =>
          `${base}#/runs/${runId}/attempt?${new URLSearchParams({ case: id, variant, attempt: String(attempt) })}`,
      }
    : { traceCommands: true };
  for (let mostFlips = comparison.flipped.length; ; mostFlips = Math.floor(mostFlips * 0.75)) {
    const text = markdownText(comparisonBlocks(comparison, full, { ...traces, mostFlips }));
    if (full || mostFlips === 0 || Buffer.byteLength(text) <= mostBytes) return text;
  }
}

function dashboardUrl(text: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password)
    return url.origin + url.pathname;
  throw new InputError([
    { field: '--dashboard', message: 'expected the http or https URL of `retrial serve`, with no password' },
  ]);
}
