import type { Entry, FieldPath } from '../../../adapters/suite-files/case-reader.js';
import { messageOf } from '../../../domain/problems.js';
import { type FileDiff, parseDiff } from '../schema/diff.js';
import type { Row } from './datasets/row.js';
import type { WrittenPatchCase } from './written-case.js';

/** A diff that a case gives, with the field to blame for it. */
export interface GivenDiff {
  field: FieldPath;
  bytes: Buffer;
  files: FileDiff[];
}

/** A case as it was read, before anything of it is checked against its repository or stored. */
export interface Draft {
  entry: Entry;
  written: WrittenPatchCase;
  /** Set where the case is a row of a public dataset. */
  row?: Row;
  /** The row's bug, from which `injectBug` makes the reference and the hidden tests. */
  bug?: GivenDiff;
  reference?: GivenDiff;
  hidden?: GivenDiff;
}

/** Undefined when it is no diff, having recorded why. */
export function givenDiff(entry: Entry, field: FieldPath, bytes: Buffer): GivenDiff | undefined {
  const fix = 'Make it with git diff --no-color, and save it as UTF-8.';
  const text = new TextDecoder().decode(bytes);
  if (/^[^\n]*\r@@ /.test(text)) {
    entry.problem(field, 'has lines that end in CR alone', 'Save it with LF line endings.');
    return undefined;
  }
  if (/^diff --git (\S+) \1\r?$/m.test(text)) {
    entry.problem(
      field,
      'has no a/ and b/ before its paths',
      'Use git diff --src-prefix=a/ --dst-prefix=b/.',
    );
    return undefined;
  }
  try {
    const files = parseDiff(text);
    const outside = files.find(({ path }) => /^\/|(?:^|\/)\.\.\//.test(path));
    if (files.length > 0 && !outside) return { field, bytes, files };
    entry.problem(
      field,
      outside ? `changes ${outside.path}, outside the repository` : 'changes no file',
      fix,
    );
  } catch (error) {
    entry.problem(field, `is not a well-formed diff: ${messageOf(error)}`, fix);
  }
  return undefined;
}
