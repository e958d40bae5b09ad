import type { AttemptResult } from '../../../domain/runs/result.js';
import type { FailureTag, TriageFindings } from '../schema/findings.js';
import { failureOf } from '../schema/findings.js';

export function findingsOf({ findings }: AttemptResult): TriageFindings | undefined {
  return findings?.kind === 'triage' ? findings : undefined;
}

export function tagOf(result: AttemptResult): FailureTag | undefined {
  const findings = findingsOf(result);
  return findings && failureOf(findings);
}

/** Whether it is in the rates. */
export function isScored({ outcome, extra }: AttemptResult): boolean {
  return !extra && (outcome === 'pass' || outcome === 'fail');
}
