import type { Entry, FieldPath } from '../../../adapters/suite-files/case-reader.js';
import { type Draft, givenDiff } from './draft.js';
import { sweBenchRow } from './swe-bench.js';
import { writtenPatchCase } from './written-case.js';

/** Undefined when the entry has the wrong shape. A diff that is wrong is recorded and left out. */
export async function readDraft(entry: Entry): Promise<Draft | undefined> {
  const isRow = ['instance_id', 'problem_statement', 'base_commit'].some((key) => key in entry.value);
  return isRow ? fromRow(entry) : fromCase(entry);
}

async function fromCase(entry: Entry): Promise<Draft | undefined> {
  const written = entry.parse(writtenPatchCase);
  if (!written) return undefined;
  const read = async (field: FieldPath, path: string | undefined) => {
    const bytes = path === undefined ? undefined : await entry.readFile(field, path);
    return bytes && givenDiff(entry, field, bytes);
  };
  const reference = await read(['reference'], written.reference);
  return {
    entry,
    written,
    reference,
    hidden: await read(['test', 'patch'], written.test?.patch),
  };
}

function fromRow(entry: Entry): Draft | undefined {
  const row = entry.parse(sweBenchRow);
  if (!row) return undefined;
  const read = (field: 'patch' | 'test_patch') => {
    const text = row[field];
    return text?.trim() ? givenDiff(entry, [field], Buffer.from(text)) : undefined;
  };
  const { repo, version, difficulty } = row;
  const lists = { failToPass: row.FAIL_TO_PASS ?? undefined, passToPass: row.PASS_TO_PASS ?? undefined };
  const hidden = read('test_patch');
  const written = {
    id: row.instance_id,
    labels: { repo, ...(version && { version }), ...(difficulty && { difficulty }) },
    repo,
    base: row.base_commit,
    issue: row.problem_statement,
    test: hidden || lists.failToPass?.length ? lists : undefined,
  };
  return { entry, written, row, reference: read('patch'), hidden };
}
