/** SWE-bench's rows and predictions (Jimenez et al., 2024), and how its official images run the tests. */
import { z } from 'zod';
import { id } from '../suite/fields.js';
import { testIds } from './written-case.js';

/** The published data sets hold these lists as JSON inside a string. */
const packedIds = z.preprocess((value) => {
  try {
    return typeof value === 'string' ? JSON.parse(value || '[]') : value;
  } catch {
    return value;
  }
}, testIds);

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
  version: z.string().nullish(),
  difficulty: z.string().nullish(),
});

export type SweBenchRow = z.infer<typeof sweBenchRow>;

export const prediction = z.object({ instance_id: id, model_patch: z.string().nullable() });

/** Docker Hub allows no double underscore in a name. */
export function officialImage(instance: string): string {
  return `docker.io/swebench/sweb.eval.x86_64.${instance.toLowerCase().replaceAll('__', '_1776_')}:latest`;
}

const runners: Record<string, string> = {
  'django/django': './tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1 {modules}',
  'sympy/sympy': "PYTHONWARNINGS='ignore::UserWarning,ignore::SyntaxWarning' bin/test -C --verbose {files}",
};

export function officialCommand(repo: string): string {
  return runners[repo] ?? 'pytest -rA {files}';
}

/** What activating the images' conda environment comes to. */
export const officialEnv = {
  PATH: '/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
  CONDA_PREFIX: '/opt/miniconda3/envs/testbed',
  LANG: 'C.UTF-8',
  PYTHONIOENCODING: 'utf8',
};
