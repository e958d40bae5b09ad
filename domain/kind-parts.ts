/** The two parts of a kind that do no I/O. activities/kind.ts has the whole. */
import type { DeclaresAgents } from './agents/agents.js';
import type { Remedies } from './explain/remedy.js';
import type { Case, KindRecords } from './kinds.js';
import type { Analysis } from './report/analyses.js';
import type { Chart } from './report/charts/chart.js';
import type { RerunRules } from './reruns/change.js';

/** The `schema` part of a kind. */
export interface KindSchema<C extends Case = Case> extends KindRecords<C>, DeclaresAgents {
  readonly rerun?: RerunRules;
}

/** The `report` part of a kind. */
export interface KindReport {
  readonly analysis?: Analysis<unknown>;
  /** For "Why it fails". */
  readonly charts?: readonly Chart[];
  readonly remedies?: Remedies;
}
