import { z } from 'zod';

/** One test, as a runner reported it. */
const testResult = z.object({
  /** Every name that a list may call it by. The first is the fullest. */
  names: z.array(z.string()),
  /** `xfailed`: it failed, and was marked as expected to. */
  status: z.enum(['passed', 'xfailed', 'skipped', 'failed']),
  /** Why it failed, where a report says so and the log may not. */
  message: z.string().optional(),
  /** It sums up other results, and answers to a name only when no test does. */
  isGroup: z.boolean().optional(),
  /** It stands for this many tests of the file in `names`, which the runner skipped without naming them. */
  unnamed: z.int().optional(),
  /** Its title after those of its groups, where the report joins them with spaces as Jest's and Mocha's do. */
  title: z.string().optional(),
});

/** One execution of a case's test command. */
export const testRun = z.object({
  /** Null when it was ended for taking too long. */
  exitCode: z.int().nullable(),
  results: z.array(testResult),
  /** The last error that it printed, or else its last line, which usually says why it could not start. */
  complaint: z.string(),
  ms: z.number(),
});

export type TestResult = z.infer<typeof testResult>;
export type TestStatus = TestResult['status'];
export type TestRun = z.infer<typeof testRun>;

const bestFirst = testResult.shape.status.options;

export function isWorse(status: TestStatus, than: TestStatus): boolean {
  return bestFirst.indexOf(status) > bestFirst.indexOf(than);
}

/** Each ending of a path of names: a, b, c gives a.b.c, b.c and c. */
export function endings(parts: readonly string[], separator: string): string[] {
  return parts.map((_, at) => parts.slice(at).join(separator));
}
