const month = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';

/** What differs each time that a command runs, in a workspace that is the same. Any other number counts. */
const incidentals = [
  // Dates and times of day, as in logs, `date` and `ls -l`.
  /\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)?/g,
  new RegExp(`\\b(?:[A-Z][a-z]{2} )?${month} +\\d\\d? +\\d\\d:\\d\\d(?::\\d\\d)?`, 'g'),
  /\b\d\d?:\d\d:\d\d(?:[.,]\d+)?\b/g,
  // Durations, with the brackets that some test runners print only around a slow test's.
  /(?:\(|\b)(?:\d+m)?\d+(?:\.\d+)? ?(?:[nuµm]?s|secs?|seconds?)\b\)?/g,
  /\b(?:duration(?:_ms)?|time|elapsed)["':= ]+\d+(?:\.\d+)?/gi,
  // Temporary paths, addresses in memory, and the process id in Node's warnings.
  /(?:\/var)?\/tmp\/[^\s'":,)]+/g,
  /\b0x[0-9a-f]{8,}\b/gi,
  /\(node:\d+\)/g,
];

/**
 * A tool's result, for telling whether a replay reproduced it. The order of lines does not count, since folders
 * are listed and tests finish in any order, and nor does the padding that follows the width of a duration.
 */
export function gistOf({ output, isError = false }: { output: string; isError?: boolean }): string {
  const lines = incidentals
    .reduce((text, pattern) => text.replace(pattern, ''), output)
    .split('\n')
    .map((line) => line.replace(/([ =_-])\1+/g, '$1').trim());
  return `${isError} ${lines.sort().join('\n')}`;
}
