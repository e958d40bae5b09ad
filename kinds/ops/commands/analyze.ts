import { ProblemList } from '../../../adapters/suite-files/problem-list.js';
import { InputError } from '../../../domain/problems.js';
import type { ResultRow } from './bench/row.js';
import { readMatrix } from './matrix-file.js';
import { type K8sOptions, pathOf } from './paths.js';
import { readResultRows } from './result-rows.js';

export interface K8sAnalyzeOptions extends K8sOptions {
  inputDir?: string;
  matrixFile?: string;
}

/** Every result below an output folder, ours or k8s-ai-bench's. */
export async function k8sAnalyze(options: K8sAnalyzeOptions): Promise<ResultRow[]> {
  const { inputDir, matrixFile } = options;
  const dir =
    inputDir ||
    (matrixFile && (await readMatrix(pathOf(matrixFile, options), new ProblemList())).matrix.outputDir);
  if (!dir) throw new InputError('--input-dir is required, or a --matrix-file with an outputDir');
  return readResultRows(pathOf(dir, options));
}
