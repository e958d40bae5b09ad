/** One of our attempts in k8s-ai-bench's words, which people's scripts match on. */

import { lastLines } from '../../../../domain/cluster/log.js';
import type { AttemptResult } from '../../../../domain/runs/result.js';
import { cliFailures, cliResultsOf, type OpsEvidence, unmetExpectations } from '../../run/verdict.js';
import type { OpsCase } from '../../schema/case.js';
import type { ResultRow } from './row.js';

export interface Attempt {
  testCase: OpsCase;
  result: AttemptResult;
  /** An attempt that ended in `error` has none. */
  evidence?: OpsEvidence;
  log: string;
  /** The verifier's path on the user's disk. */
  verifier: string;
}

type Verdict = Pick<ResultRow, 'result' | 'failures' | 'cliResults' | 'error'>;

export function rowVerdict(attempt: Attempt): Verdict {
  const { testCase, result, evidence, log } = attempt;
  if (!evidence || result.outcome === 'error') return { result: '', error: result.reason };
  const cliResults = testCase.cliExpect.length > 0 ? cliResultsOf(testCase, evidence) : undefined;
  if (result.outcome === 'pass') return { result: 'success', cliResults, error: '' };
  if (result.stop?.reason === 'crashed') {
    const error = `agent encountered error: ${result.stop.detail}\n---LOG---\n${lastLines(log, 3)}\n`;
    return { result: 'error', cliResults, error };
  }
  const failures = failuresOf(attempt, evidence).map((message) => ({ message }));
  return { result: 'fail', failures, cliResults, error: '' };
}

function failuresOf({ testCase, result, log, verifier }: Attempt, evidence: OpsEvidence): string[] {
  const { stop } = result;
  const stopped = stop?.budget === 'time' ? `task timed out after ${testCase.timeout}` : stop?.detail;
  const exitCode = evidence.verifier?.exitCode;
  const ending = exitCode === null ? 'signal: killed' : `exit status ${exitCode}`;
  const output = JSON.stringify(evidence.output);
  return [
    ...(stopped ? [stopped] : []),
    ...(evidence.verifier && exitCode !== 0
      ? [
          `verifier script failed: running command ${verifier}: ${ending}\n---LOG---\n${log && `${lastLines(log, 19)}\n`}`,
        ]
      : []),
    ...unmetExpectations(testCase, evidence).map(({ pattern, wanted }) => {
      const how = wanted
        ? `did not match output ${output}`
        : `matched output ${output} (should not have matched)`;
      return `regex ${JSON.stringify(pattern)} ${how}`;
    }),
    ...cliFailures(testCase, evidence),
  ];
}
