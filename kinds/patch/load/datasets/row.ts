/** What the rows of all the public datasets come to, and the columns that several of them have. */
import { z } from 'zod';
import { shellQuote } from '../../../../adapters/sandbox/shell-quote.js';
import { jsonOf } from '../../../../domain/json.js';
import { id } from '../../../../domain/suite/fields.js';
import type { FileDiff } from '../../schema/diff.js';
import { testIds } from '../written-case.js';
import { pythonList } from './python-list.js';

/** A diff, with the column that holds it. */
export interface DiffColumn {
  column: string;
  text: string | null | undefined;
}

export interface Row {
  id: string;
  /** As owner/name. */
  repo: string;
  base: string;
  /** The column to blame for a base that cannot be found. */
  baseColumn: string;
  /** Empty where the dataset has none for the row. */
  issue: string;
  labels: Record<string, string | null | undefined>;
  reference?: DiffColumn;
  hidden?: DiffColumn;
  /** A diff that breaks the base. The case starts from the result, and its reference is the way back. */
  bug?: DiffColumn;
  failToPass?: string[] | null;
  passToPass?: string[] | null;
  harness(diffs: Record<'reference' | 'hidden', FileDiff[]>): Harness;
}

/** How the dataset's own harness runs a row's tests or, as `obstacle`, why Retrial cannot do the same. */
export type Harness = { image?: string; env?: Record<string, string> } & (
  | { command: string; obstacle?: undefined }
  | { command?: undefined; obstacle: string }
);

export const text = z.string().trim().min(1);

/** Two of pytest's own instances list a piece of its progress bar as a test. */
const progressMark = /^\[(?:\d+%\])?$/;

/** A list, or a string that holds one as JSON or as Python prints it. */
function packed<T>(list: z.ZodType<T>) {
  return z.preprocess(
    (value) => (typeof value === 'string' ? (jsonOf(value || '[]') ?? pythonList(value) ?? value) : value),
    list,
  );
}

export const listedTests = packed(
  testIds.transform((ids) => ids.filter((test) => !progressMark.test(test))),
).nullish();

/** Other columns are dropped, `hints_text` among them: it holds comments made after the issue. */
export const commonColumns = z.object({
  instance_id: id,
  repo: text,
  base_commit: text,
  problem_statement: text,
  patch: z.string().nullish(),
  test_patch: z.string().nullish(),
  FAIL_TO_PASS: listedTests,
  PASS_TO_PASS: listedTests,
  fail_to_pass: listedTests,
  pass_to_pass: listedTests,
});

export function commonFields(columns: z.infer<typeof commonColumns>): Omit<Row, 'labels' | 'harness'> {
  return {
    id: columns.instance_id,
    repo: columns.repo,
    base: columns.base_commit,
    baseColumn: 'base_commit',
    issue: columns.problem_statement,
    reference: { column: 'patch', text: columns.patch },
    hidden: { column: 'test_patch', text: columns.test_patch },
    failToPass: columns.FAIL_TO_PASS ?? columns.fail_to_pass,
    passToPass: columns.PASS_TO_PASS ?? columns.pass_to_pass,
  };
}

/** Docker Hub allows no double underscore in a name. */
export function imageSuffix(instance: string): string {
  return instance.toLowerCase().replaceAll('__', '_1776_');
}

/** The official images are for one platform alone. A row may also name an image of its user's own. */
export function platformOf(image = ''): string | undefined {
  return /\.x86_64\.|\/sweap-images:/.test(image) ? 'linux/amd64' : undefined;
}

/** What activating the conda environment of SWE-bench's and SWE-smith's Python images comes to. */
export const condaEnv = {
  PATH: '/opt/miniconda3/envs/testbed/bin:/opt/miniconda3/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
  CONDA_PREFIX: '/opt/miniconda3/envs/testbed',
  LANG: 'C.UTF-8',
  PYTHONIOENCODING: 'utf8',
};

/**
 * The harnesses run their scripts in bash, go on after a step that fails, and are root, in whose home folder the
 * images keep what was downloaded for the project.
 */
export function bashCommand(steps: string[]): string {
  return `bash -c ${shellQuote(['[ -w /root ] && export HOME=/root', ...steps].join('\n'))}`;
}
