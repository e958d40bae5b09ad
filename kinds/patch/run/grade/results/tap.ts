import { endings, type TestResult, type TestStatus } from './test-result.js';

const testLine = /^( *)(not )?ok \d+(?: -)? (.*?)(?: # (skip|todo|time=)(?:.*))?$/i;

/** TAP, as node:test, tape and bats print it. A subtest is indented, and comes before the test that holds it. */
export function readTap(lines: readonly string[]): TestResult[] {
  if (!lines.some((line) => /^(?:TAP version \d+|1\.\.\d+)$/.test(line))) return [];
  const results: TestResult[] = [];
  let holders: { indent: number; name: string }[] = [];
  for (const line of lines.toReversed()) {
    const [, spaces = '', not, written, directive = ''] = testLine.exec(line) ?? [];
    if (written === undefined) continue;
    const own = { indent: spaces.length, name: written.replace(/\\([\\#])/g, '$1').trim() };
    holders = [...holders.filter(({ indent }) => indent < own.indent), own];
    const path = holders.map(({ name }) => name);
    results.push({ names: endings(path, ' > '), status: statusOf(!not, directive.toLowerCase()) });
  }
  return results.reverse();
}

function statusOf(isOk: boolean, directive: string): TestStatus {
  if (isOk) return directive === 'skip' || directive === 'todo' ? 'skipped' : 'passed';
  return directive === 'todo' ? 'xfailed' : 'failed';
}
