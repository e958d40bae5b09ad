/** The command lists these formats in its help, so each loads what it needs only when it is used. */
import type { Services } from '../../../adapters/services.js';
import type { Selection } from '../../../domain/report/selection.js';

/** A run, with its results already narrowed to the variant and attempt if those are named. */
export interface ExportSource extends Selection {
  services: Services;
  variant?: string;
  attempt?: number;
  out?: string;
  traces?: boolean;
}

export interface Exported {
  /** The export itself or, for a site, the folder that holds it. */
  text: string;
  /** What the text lacks, and why. */
  warnings: string[];
}

export const exportFormats = {
  jsonl: async (source) => (await import('./attempts.js')).attemptsJsonl(source),
  csv: async (source) => (await import('./attempts.js')).attemptsCsv(source),
  swebench: async (source) => (await import('./swebench.js')).swebenchPredictions(source),
  atif: async (source) => (await import('./atif.js')).atifTrajectories(source),
  site: async (source) => (await import('./site.js')).site(source),
} satisfies Record<string, (source: ExportSource) => Promise<Exported>>;

export type ExportFormat = keyof typeof exportFormats;
