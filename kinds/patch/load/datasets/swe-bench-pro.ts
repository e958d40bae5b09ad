/** SWE-bench Pro (Deng et al., 2025). */
import { z } from 'zod';
import { imageName } from '../../../../domain/suite/sandbox.js';
import { commonColumns, commonFields, type Row } from './row.js';

const columns = commonColumns.extend({
  requirements: z.string().trim().nullish(),
  interface: z.string().trim().nullish(),
  repo_language: z.string().nullish(),
  dockerhub_tag: imageName.nullish(),
});

export const proRow = columns.transform(
  (row): Row => ({
    ...commonFields(row),
    // The hidden tests rely on names and behaviour that only the two further columns state.
    issue: [
      row.problem_statement,
      row.requirements && `Requirements:\n${row.requirements}`,
      row.interface && `Interface:\n${row.interface}`,
    ]
      .filter(Boolean)
      .join('\n\n'),
    labels: { language: row.repo_language },
    harness: () => ({
      image: row.dockerhub_tag ? `docker.io/jefzda/sweap-images:${row.dockerhub_tag}` : undefined,
      obstacle:
        'SWE-bench Pro runs and reads the tests of each instance with scripts that are not in its rows',
    }),
  }),
);
