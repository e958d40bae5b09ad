import type { Exported, ExportSource } from './exporter.js';

export const exportFormats = {
  jsonl: async (source) => (await import('./attempts.js')).attemptsJsonl(source),
  csv: async (source) => (await import('./attempts.js')).attemptsCsv(source),
  swebench: async (source) => (await import('./swebench.js')).swebenchPredictions(source),
  atif: async (source) => (await import('./atif.js')).atifTrajectories(source),
  site: async (source) => (await import('./site.js')).site(source),
} satisfies Record<string, (source: ExportSource) => Promise<Exported>>;

export type ExportFormat = keyof typeof exportFormats;
