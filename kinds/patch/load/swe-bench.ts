/** SWE-bench's rows and predictions (Jimenez et al., 2024), and how its official images run the tests. */
import { z } from 'zod';
import { id } from '../../../domain/suite/fields.js';
import { imageName } from '../../../domain/suite/sandbox.js';
import { testIds } from './written-case.js';

/** Two of pytest's own instances list a piece of its progress bar as a test. */
const progressMark = /^\[(?:\d+%\])?$/;

/** The published data sets hold these lists as JSON inside a string. */
const packedIds = z.preprocess(
  (value) => {
    try {
      return typeof value === 'string' ? JSON.parse(value || '[]') : value;
    } catch {
      return value;
    }
  },
  testIds.transform((ids) => ids.filter((test) => !progressMark.test(test))),
);

/** Other columns are dropped here, `hints_text` among them: it holds comments made after the issue. */
export const sweBenchRow = z.object({
  instance_id: id,
  repo: z.string().trim().min(1),
  base_commit: z.string().trim().min(1),
  problem_statement: z.string().trim().min(1),
  patch: z.string().nullish(),
  test_patch: z.string().nullish(),
  FAIL_TO_PASS: packedIds.nullish(),
  PASS_TO_PASS: packedIds.nullish(),
  version: z.union([z.string(), z.number()]).transform(String).nullish(),
  image: imageName.nullish(),
  difficulty: z.string().nullish(),
});

export type SweBenchRow = z.infer<typeof sweBenchRow>;

export const prediction = z.object({ instance_id: id, model_patch: z.string().nullable() });

/** Only later releases of the data sets name the image. Docker Hub allows no double underscore in a name. */
export function officialImage({ image, instance_id }: SweBenchRow): string {
  const name = instance_id.toLowerCase().replaceAll('__', '_1776_');
  return image ?? `docker.io/swebench/sweb.eval.x86_64.${name}:latest`;
}

/** The first that fits. Every other repository runs pytest. */
const runners = [
  { repo: 'django/django', versions: /^1\.9$/, command: './tests/runtests.py --verbosity 2 {modules}' },
  {
    repo: 'django/django',
    command: './tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1 {modules}',
  },
  {
    repo: 'sympy/sympy',
    command: "PYTHONWARNINGS='ignore::UserWarning,ignore::SyntaxWarning' bin/test -C --verbose {files}",
  },
  // The images write -rA into their own tox.ini, which the snapshot replaces.
  { repo: 'sphinx-doc/sphinx', command: 'tox --current-env -epy39 -v -- -rA {files}' },
  {
    repo: 'astropy/astropy',
    versions: /^[01]\./,
    command: 'pytest -rA -vv -o console_output_style=classic --tb=no {files}',
  },
];

export function officialCommand({ repo, version }: Pick<SweBenchRow, 'repo' | 'version'>): string {
  const runner = runners.find((each) => each.repo === repo && (each.versions?.test(version ?? '') ?? true));
  return runner?.command ?? 'pytest -rA {files}';
}

/** What activating the images' conda environment comes to. */
export const officialEnv = {
  PATH: '/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
  CONDA_PREFIX: '/opt/miniconda3/envs/testbed',
  LANG: 'C.UTF-8',
  PYTHONIOENCODING: 'utf8',
};
