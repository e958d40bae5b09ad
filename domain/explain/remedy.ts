import type { Case } from '../kinds.js';
import type { Selection } from '../report/selection.js';
import type { AttemptResult } from '../runs/result.js';
import type { Variant } from '../suite/variant.js';

/** One change that might rescue a failed attempt. It is tried from the attempt's start. */
export interface Remedy {
  id: string;
  /** What is done, such as "Name the files to change". */
  title: string;
  /** It uses the case's answer, so it shows the most that could be gained, and cannot be shipped. */
  ceiling?: boolean;
  /** Added to the task. */
  hint?: string;
  /** Keys of the variant to change. They must be the same for all of its cases. */
  variant?: Partial<Variant>;
  doublesBudget?: boolean;
}

/** One variant's failed attempts at one case. */
export interface Failed<C extends Case = Case> {
  testCase: C;
  variant: Variant;
  failures: AttemptResult[];
}

/** What a kind of case gives `retrial explain`. */
export interface Remedies<C extends Case = Case> {
  /** Those that apply. */
  of(failed: Failed<C>, run: Selection['run']): Remedy[];
  /** What the run has itself measured about this variant, and is therefore not tried again, in sentences. */
  measured?(variant: Variant, parent: Selection): string[];
}
