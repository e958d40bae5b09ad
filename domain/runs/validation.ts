import type { Suite } from '../suite/suite.js';
import type { AttemptResult } from './result.js';

export interface CaseCheck {
  case: string;
  /** What is wrong with the case. */
  problems: string[];
  /** What kept the harness from checking it. */
  errors: string[];
  /** What cannot be checked with no model. */
  unchecked: string[];
}

export interface Validation {
  /** The run that holds the traces. */
  runId: string;
  cases: CaseCheck[];
}

const probes = [
  { id: 'reference', says: 'the reference', wrong: 'fail', problem: 'The reference fails' },
  { id: 'noop', says: 'doing nothing', wrong: 'pass', problem: 'Doing nothing passes' },
] as const;

/** How an attempt's error or caveat says that the case is at fault, so that `validate` can list it as a problem. */
export function brokenCase(id: string, problem: string): string {
  return `Case ${id} is broken. ${problem}`;
}

export function validationSuite(suite: Suite): Suite {
  return {
    ...suite,
    name: `validate ${suite.name}`.slice(0, 100),
    attempts: 1,
    extraAttempts: 0,
    maxUsd: undefined,
    models: {},
    judge: undefined,
    variants: probes.map(({ id }) => ({ id, agent: id, files: {} })),
  };
}

export function checkCase(
  id: string,
  results: AttemptResult[],
  lacksReference: string | undefined,
  inspected: Pick<CaseCheck, 'problems' | 'errors'> = { problems: [], errors: [] },
): CaseCheck {
  const check = {
    case: id,
    problems: [...inspected.problems],
    errors: [...inspected.errors],
    unchecked: [] as string[],
  };
  const blame = brokenCase(id, '');
  const problemIn = (text: string) =>
    text.includes(blame) ? text.slice(text.indexOf(blame) + blame.length) : [];
  for (const { outcome, reason, caveats } of results) {
    check.problems.push(...[...caveats, outcome === 'error' ? reason : ''].flatMap(problemIn));
  }
  for (const probe of probes) {
    const result = results.find(({ variant }) => variant === probe.id);
    if (probe.id === 'reference' && lacksReference) check.unchecked.push(lacksReference);
    else if (!result) check.errors.push(`The run ended before it tried ${probe.says}`);
    else if (result.outcome === probe.wrong) check.problems.push(`${probe.problem}: ${result.reason}`);
    else if (result.outcome === 'error' && !result.reason.includes(blame)) check.errors.push(result.reason);
    else if (result.outcome === 'unscored')
      check.unchecked.push(`No grade for ${probe.says}: ${result.reason}`);
  }
  return { ...check, problems: [...new Set(check.problems)], errors: [...new Set(check.errors)] };
}
