/** SWE-bench Live (Zhang et al., 2025), whose rows bring their own commands. */
import { z } from 'zod';
import { imageName } from '../../../../domain/suite/sandbox.js';
import { bashCommand, commonColumns, commonFields, type Harness, imageSuffix, type Row } from './row.js';

const commands = z.union([z.array(z.string()), z.string().transform((command) => [command])]).nullish();
const count = z.union([z.int(), z.string()]).transform(String).nullish();

const columns = commonColumns.extend({
  /** The size of the reference. */
  difficulty: z.object({ files: count, hunks: count, lines: count }).nullish(),
  docker_image: imageName.nullish(),
  rebuild_cmds: commands,
  test_cmds: commands,
  print_cmds: commands,
  /** `pytest`, or the source of a Python function that names the tests in its own way. */
  log_parser: z.string().nullish(),
});

export const liveRow = columns.transform(
  (row): Row => ({
    ...commonFields(row),
    labels: {
      fixFiles: row.difficulty?.files,
      fixHunks: row.difficulty?.hunks,
      fixLines: row.difficulty?.lines,
    },
    harness: () => harnessOf(row),
  }),
);

function harnessOf(row: z.infer<typeof columns>): Harness {
  const name = row.docker_image ?? `starryzhang/sweb.eval.x86_64.${imageSuffix(row.instance_id)}`;
  if (name.includes('/sweb.eval.win.')) return { obstacle: 'The images are of Windows' };
  const image = name.startsWith('starryzhang/') ? `docker.io/${name}` : name;
  if (!row.test_cmds?.length) return { image, obstacle: 'The rows have no test_cmds' };
  if ((row.log_parser ?? 'pytest').trim().toLowerCase() !== 'pytest')
    return {
      image,
      obstacle: "Only each row's own log_parser can read the results, and Retrial does not run it",
    };
  return {
    image,
    command: bashCommand([...(row.rebuild_cmds ?? []), ...row.test_cmds, ...(row.print_cmds ?? [])]),
  };
}
