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
