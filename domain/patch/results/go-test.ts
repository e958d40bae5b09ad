import { z } from 'zod';
import { jsonOf } from '../../json.js';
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

function namesOf({ Package, Test }: z.infer<typeof ending>): string[] {
  const packages = endings(Package.split('/'), '/');
  return [...packages.flatMap((name) => [`${name}.${Test}`, `${name}::${Test}`, `${name}/${Test}`]), Test];
}
