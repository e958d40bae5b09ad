import { RE2JS } from 're2js';
import { z } from 'zod';
import type { Grade } from '../../../domain/runs/result.js';
import { contentHash } from '../../../domain/suite/fields.js';
import type { OpsCase } from '../schema/case.js';
import { type CliResult, checkCli, cliCall } from '../schema/cli-audit.js';

export const opsEvidence = z.object({
  provider: z.string(),
  /** What `expect` is matched against. */
  output: z.string(),
  /** The exit status is null where it ran out of time. */
  verifier: z.object({ exitCode: z.int().nullable(), lastLine: z.string() }).optional(),
  cliCalls: z.array(cliCall),
  /** What the agent and the scripts left in the task's output folder, by path. */
  artifacts: z.record(z.string(), contentHash),
});

export type OpsEvidence = z.infer<typeof opsEvidence>;

/** kubectl-ai announces each command with this word, so what follows the last is its conclusion. */
export function afterLastCommand(stdout: string): string {
  const mark = stdout.lastIndexOf('Running:');
  if (mark < 0) return stdout;
  const lineEnd = stdout.indexOf('\n', mark);
  return lineEnd < 0 ? '' : stdout.slice(lineEnd + 1);
}

export function unmetExpectations(testCase: OpsCase, { output }: OpsEvidence): OpsCase['expect'] {
  return testCase.expect.filter(
    ({ pattern, wanted }) => RE2JS.compile(pattern).matcher(output).find() !== wanted,
  );
}

export function cliResultsOf(testCase: OpsCase, { cliCalls }: OpsEvidence): CliResult[] {
  return testCase.cliExpect.map((expectation) => checkCli(expectation, cliCalls));
}

export function cliFailures(testCase: OpsCase, evidence: OpsEvidence): string[] {
  return testCase.cliExpect.flatMap((expectation) => {
    const { name, required, called, matched } = checkCli(expectation, evidence.cliCalls);
    if (!required || matched) return [];
    const how = `was called but did not match argvContains [${expectation.argvContains.join(' ')}]`;
    return [`required CLI "${name}" ${called ? how : 'was not called'}`];
  });
}

/** A pass is (the verifier passed, or all of a non-empty `expect` is met) and every required CLI call made. */
export function gradeTask(testCase: OpsCase, evidence: OpsEvidence): Grade {
  const { provider, verifier } = evidence;
  const unmet = unmetExpectations(testCase, evidence);
  const uncalled = cliFailures(testCase, evidence);
  const verifierPassed = verifier && verifier.exitCode === 0;
  const expectMet = testCase.expect.length > 0 ? unmet.length === 0 : undefined;
  const cliExpectMet = testCase.cliExpect.length > 0 ? uncalled.length === 0 : undefined;
  const findings = { kind: 'ops', provider, verifierPassed, expectMet, cliExpectMet } as const;
  const isDone = verifierPassed || expectMet;
  if (isDone && cliExpectMet !== false) {
    const reason = verifierPassed ? 'The verifier passed' : 'The answer met every expectation';
    return { outcome: 'pass', reason, findings };
  }
  const undone = [
    ...(verifier ? [verifierFailure(verifier)] : []),
    ...unmet.map(({ pattern, wanted }) => `The answer ${wanted ? 'does not match' : 'matches'} /${pattern}/`),
  ];
  const reasons = [...(isDone ? [] : undone), ...uncalled.map((failure) => `The ${failure}`)];
  return { outcome: 'fail', reason: reasons.join('. '), findings };
}

function verifierFailure({ exitCode, lastLine }: NonNullable<OpsEvidence['verifier']>): string {
  const how = exitCode === null ? 'ran out of time' : `failed with exit status ${exitCode}`;
  return `The verifier ${how}${lastLine && `: ${lastLine}`}`;
}
