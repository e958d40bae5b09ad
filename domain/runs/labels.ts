import type { AttemptResult } from './result.js';
import type { Label } from '../../kinds/triage/schema/findings.js';

/** The result with a person's label beside the rule's tag. */
export function labelled(result: AttemptResult, label: Label | undefined): AttemptResult {
  if (!label || result.findings?.kind !== 'triage') return result;
  const { tag, by, note, at } = label;
  return { ...result, findings: { ...result.findings, label: { tag, by, note, at } } };
}
