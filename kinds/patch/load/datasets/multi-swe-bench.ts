/** Multi-SWE-bench (Zan et al., 2025), whose rows are pull requests. */
import { z } from 'zod';
import { id } from '../../../../domain/suite/fields.js';
import { type Row, text } from './row.js';

/** Predictions name their row by the same three columns. */
export const pullRequestColumns = z.object({ org: text, repo: text, number: id });

export function pullRequestId({ org, repo, number }: z.infer<typeof pullRequestColumns>): string {
  return `${org}__${repo}-${number}`;
}

/** Keyed by test. A table gives every row the keys of all rows, with null for those of the others. */
const tests = z
  .record(z.string(), z.object({}).nullable())
  .transform((byName) => Object.keys(byName).filter((name) => byName[name]));

const columns = pullRequestColumns.extend({
  base: z.object({ sha: text }),
  // The row's own title and body are the pull request's, which describe the fix.
  resolved_issues: z.array(z.object({ title: z.string(), body: z.string().nullish() })),
  fix_patch: z.string(),
  test_patch: z.string(),
  lang: z.string().nullish(),
  // Before the fix each test passed, failed, was skipped or did not run. The harness wants all four kinds to pass.
  p2p_tests: tests.nullish(),
  f2p_tests: tests.nullish(),
  s2p_tests: tests.nullish(),
  n2p_tests: tests.nullish(),
});

export const multiSweRow = columns.transform(
  (row): Row => ({
    id: pullRequestId(row),
    repo: `${row.org}/${row.repo}`,
    base: row.base.sha,
    baseColumn: 'base',
    issue: row.resolved_issues
      .map(({ title, body }) => `${title}\n\n${body ?? ''}`.trim())
      .join('\n\n')
      .trim(),
    labels: { language: row.lang },
    reference: { column: 'fix_patch', text: row.fix_patch },
    hidden: { column: 'test_patch', text: row.test_patch },
    failToPass: [row.f2p_tests, row.s2p_tests, row.n2p_tests].flatMap((names) => names ?? []),
    passToPass: row.p2p_tests,
    harness: () => ({
      obstacle:
        "Multi-SWE-bench's commands are not in its rows, and its images would show the agent /home/fix.patch",
    }),
  }),
);
