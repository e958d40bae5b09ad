/** Commands list these formats in their help, so each loads what it needs only when it is used. */
import type { Explanation } from '../../domain/explain/explanation.js';
import type { Block } from '../../domain/report/blocks.js';
import type { GatedComparison } from '../../domain/report/gate.js';
import type { Report } from '../../domain/report/report.js';

export interface RenderOptions {
  /** Adds the long tables to terminal text. A comparison's Markdown may then outgrow a GitHub comment. */
  full?: boolean;
  /** The URL of `retrial serve`, for a comparison's Markdown to link its traces to. */
  dashboard?: string;
}

type Renderer<Subject> = (subject: Subject, options: RenderOptions) => Promise<string>;

export const reportFormats = {
  ...formatsOf<Report>(
    async () => (await import('../../domain/report/layout/report-blocks.js')).reportBlocks,
  ),
  csv: async (report: Report) => (await import('./csv.js')).reportCsv(report),
  junit: async (report: Report) => (await import('./junit.js')).reportJunit(report),
};

export const comparisonFormats = {
  ...formatsOf<GatedComparison>(
    async () => (await import('../../domain/report/layout/comparison-blocks.js')).comparisonBlocks,
  ),
  md: async (comparison: GatedComparison, options: RenderOptions) =>
    (await import('./comparison-markdown.js')).comparisonMarkdown(comparison, options),
};

const explanationFormats = formatsOf<Explanation>(
  async () => (await import('../../domain/explain/blocks.js')).explanationBlocks,
);

export type ReportFormat = keyof typeof reportFormats;
export type ComparisonFormat = keyof typeof comparisonFormats;

export function renderReport(
  report: Report,
  format: ReportFormat = 'terminal',
  options: RenderOptions = {},
): Promise<string> {
  return reportFormats[format](report, options);
}

export function renderComparison(
  comparison: GatedComparison,
  format: ComparisonFormat = 'terminal',
  options: RenderOptions = {},
): Promise<string> {
  return comparisonFormats[format](comparison, options);
}

export function renderExplanation(
  explanation: Explanation,
  format: keyof typeof explanationFormats = 'terminal',
): Promise<string> {
  return explanationFormats[format](explanation, {});
}

/** The formats that anything has, once it can be laid out as blocks. */
function formatsOf<Subject>(
  loadLayout: () => Promise<(subject: Subject, full: boolean) => Block[]>,
): Record<'terminal' | 'md' | 'json', Renderer<Subject>> {
  return {
    terminal: async (subject, { full = false }) =>
      (await import('./terminal.js')).terminalText((await loadLayout())(subject, full)),
    md: async (subject) => (await import('./markdown.js')).markdownText((await loadLayout())(subject, true)),
    json: async (subject) => (await import('./json.js')).jsonText(subject, 2),
  };
}
