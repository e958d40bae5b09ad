import { z } from 'zod';
import { jsonOf } from '../../../../../domain/json.js';
import { endings, type TestResult } from './test-result.js';

const statuses = { pass: 'passed', fail: 'failed', skip: 'skipped' } as const;

const ending = z.object({
  Action: z.enum(['pass', 'fail', 'skip']),
  Package: z.string().default(''),
  Test: z.string(),
});

/** The events of `go test -json`, among whatever else was printed. */
export function readGoTest(lines: readonly string[]): TestResult[] {
  return lines.flatMap((line) => {
    const event = /^\{.*"Action": ?"(?:pass|fail|skip)"/.test(line)
      ? ending.safeParse(jsonOf(line)).data
      : undefined;
    return event ? [{ names: namesOf(event), status: statuses[event.Action] }] : [];
  });
}

/** `go test -v`, which names a package only after its tests. */
export function readGoLog(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  let Package = '';
  for (const line of lines.toReversed()) {
    Package = /^(?:ok|FAIL) *\t(\S+)/.exec(line)?.[1] ?? Package;
    const [, word = '', Test] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    const status = statuses[word.toLowerCase() as keyof typeof statuses];
    if (Test) results.push({ names: namesOf({ Package, Test }), status });
  }
  return results.reverse();
}

function namesOf({ Package, Test }: Record<'Package' | 'Test', string>): string[] {
  return [...endings(Package.split('/'), '/').map((name) => `${name}.${Test}`), Test];
}
