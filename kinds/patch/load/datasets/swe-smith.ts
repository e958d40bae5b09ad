/** SWE-smith (Yang et al., 2025). A row's `patch` makes the bug in a mirror of a working repository. */
import { z } from 'zod';
import { shellQuote } from '../../../../adapters/sandbox/shell-quote.js';
import { id } from '../../../../domain/suite/fields.js';
import { imageName } from '../../../../domain/suite/sandbox.js';
import { bashCommand, condaEnv, type Harness, listedTests, type Row, text } from './row.js';

const columns = z.object({
  instance_id: id,
  repo: text,
  patch: z.string().regex(/\S/, 'is empty, so the row has no bug'),
  problem_statement: z.string().trim().nullish(),
  image_name: imageName.nullish(),
  FAIL_TO_PASS: listedTests,
  PASS_TO_PASS: listedTests,
});

export const smithRow = columns.transform(
  (row): Row => ({
    id: row.instance_id,
    repo: row.repo,
    // The mirror's default branch has the one commit that all its bugs were made in.
    base: 'HEAD',
    baseColumn: 'repo',
    issue: row.problem_statement ?? '',
    labels: {},
    bug: { column: 'patch', text: row.patch },
    failToPass: row.FAIL_TO_PASS,
    passToPass: row.PASS_TO_PASS,
    harness: () => harnessOf(row),
  }),
);

/** The repositories that name their tests as pytest does, and that the harness runs in some other way. */
const ownCommand = /__(?:mido|mypy|pydantic)\.[0-9a-f]+$/;

export const goTestName = /^(?:Test|Example|Fuzz)\w*(?=\/|$)/;

function harnessOf(row: z.infer<typeof columns>): Harness {
  if (!row.image_name) return { obstacle: 'The rows have no image_name' };
  const image =
    /^[\w-]+\//.test(row.image_name) && !row.image_name.startsWith('localhost/')
      ? `docker.io/${row.image_name}`
      : row.image_name;
  const tests = [...(row.FAIL_TO_PASS ?? []), ...(row.PASS_TO_PASS ?? [])];
  const obstacle = "The repository's command is in SWE-smith's harness, and not in its rows";
  if (!tests.some((test) => test.includes('.py::'))) {
    const isGo = tests.length > 0 && tests.every((test) => goTestName.test(test));
    return isGo ? { image, command: bashCommand(['go test -v ./...']) } : { image, obstacle };
  }
  if (ownCommand.test(row.repo)) return { image, env: condaEnv, obstacle };
  const files = new Set(tests.flatMap((test) => /^(\w[^:]*)::/.exec(test)?.[1] ?? []));
  const pytest = 'pytest --disable-warnings --color=no --tb=no --verbose';
  return { image, env: condaEnv, command: [pytest, ...[...files].map(shellQuote)].join(' ') };
}
