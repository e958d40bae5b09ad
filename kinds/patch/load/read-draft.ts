import type { Entry, FieldPath, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { datasetOf } from './datasets/index.js';
import type { DiffColumn, Row } from './datasets/row.js';
import { type Draft, givenDiff } from './draft.js';
import { writtenPatchCase } from './written-case.js';

/** Undefined when the entry has the wrong shape. A diff that is wrong is recorded and left out. */
export async function readDraft(entry: Entry, { selects }: LoadContext): Promise<Draft | undefined> {
  const dataset = datasetOf(entry.value);
  if (!dataset) return fromCase(entry);
  const row = entry.parse(dataset);
  return row && fromRow(entry, row, selects(row.id));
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

/** The diffs of rows that are not selected go unread, so that `--select` gets past a broken row of a published file. */
function fromRow(entry: Entry, row: Row, isSelected: boolean): Draft {
  const read = (diff: DiffColumn | undefined) =>
    isSelected && diff?.text?.trim() ? givenDiff(entry, [diff.column], Buffer.from(diff.text)) : undefined;
  const { id, repo, base, issue } = row;
  const labels = Object.entries({ repo, ...row.labels }).flatMap(([name, value]) =>
    value ? [[name, value] as const] : [],
  );
  const lists = { failToPass: row.failToPass ?? undefined, passToPass: row.passToPass ?? undefined };
  const hidden = read(row.hidden);
  const test = hidden || lists.failToPass?.length ? lists : undefined;
  const written = { id, labels: Object.fromEntries(labels), repo, base, issue, test };
  return { entry, written, row, reference: read(row.reference), hidden, bug: read(row.bug) };
}
