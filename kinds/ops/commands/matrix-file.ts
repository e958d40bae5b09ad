import type { Entry } from '../../../adapters/suite-files/case-reader.js';
import { readEntries } from '../../../adapters/suite-files/entry.js';
import type { ProblemList } from '../../../adapters/suite-files/problem-list.js';
import { InputError } from '../../../domain/problems.js';
import { fieldName } from '../../../domain/suite/field-path.js';
import { asGoReads } from '../load/go-yaml.js';
import { type Matrix, matrix } from './bench/matrix.js';

export async function readMatrix(
  file: string,
  problems: ProblemList,
  warn: (text: string) => void = () => undefined,
): Promise<{ matrix: Matrix; entry: Entry }> {
  const [found] = await readEntries(file, problems);
  const entry = found?.with(
    asGoReads(found.value, matrix, (field, meant) =>
      warn(`${file}: ${fieldName(field)} is ignored. Did you mean "${meant}"?`),
    ),
  );
  const parsed = entry?.parse(matrix);
  problems.throwIfAny();
  if (!entry || !parsed)
    throw new InputError([{ file, message: 'is empty', fix: 'A matrix has "agents" and "models"' }]);
  return { matrix: parsed, entry };
}
