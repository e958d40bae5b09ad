import { createContext, useContext } from 'react';
import type { Report } from '../../../domain/report/report.js';
import type { RunView } from '../navigation/links.js';
import type { Params } from '../navigation/place.js';

export interface OpenRun {
  report: Report;
  /** The filters in force, each LABEL=VALUE. */
  where: string[];
  /** A link to a view of this run, under the same filters. */
  link(view: RunView, params?: Params): string;
}

export type Standing = Report['variants'][number];
export type CaseRow = Report['cases'][number];

export const RunContext = createContext<OpenRun | undefined>(undefined);

export function useRun(): OpenRun {
  const run = useContext(RunContext);
  if (!run) throw new Error('This view belongs inside a run');
  return run;
}
