import { formatNumber, oneLine, plural } from '../../domain/report/text.js';
import type { Validation } from '../../domain/runs/validation.js';

/** A line for each finding, which starts with its case. */
export function validationText({ runId, cases }: Validation): string {
  const findings = cases.flatMap(({ case: id, problems, errors, unchecked }) =>
    [
      ...problems,
      ...errors.map((text) => `Could not be checked: ${text}`),
      ...unchecked.map((text) => `Not checked: ${text}`),
    ].map((text) => oneLine(`${id}: ${text}`)),
  );
  const sound = cases.filter(
    ({ problems, errors, unchecked }) => ![...problems, ...errors, ...unchecked].length,
  );
  const summary = `The reference passes and doing nothing fails in ${formatNumber(sound.length)} of ${plural(cases.length, 'case')}.`;
  const advice = `To see why: retrial trace ${runId} CASE reference (or noop)`;
  return (findings.length > 0 ? [...findings, '', summary, advice] : [summary]).join('\n');
}
