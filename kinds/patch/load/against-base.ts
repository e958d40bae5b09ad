/** What can be told of a case's diffs from its base's files alone, with no checkout. */

import { outline } from '../../../adapters/search/outline.js';
import { oneLine } from '../../../domain/report/text.js';
import { fixOf, mapChanges } from '../schema/change-map.js';
import { type FileDiff, linesOf, touchedPaths } from '../schema/diff.js';
import { openingScript } from '../schema/test-command.js';
import type { Draft } from './draft.js';
import { issueLabels, symbolsInHunks } from './issue-quality.js';
import type { Base } from './sources.js';

/** Refuses only what no fuzz could apply. `validate` and each attempt's start try the real thing. */
export async function checkFit({ entry, written, reference, hidden }: Draft, { read }: Base): Promise<void> {
  if (!read) return;
  for (const diff of [reference, hidden]) {
    if (!diff) continue;
    // In a series of commits, a file's later changes build on its earlier ones.
    const firsts = diff.files.filter(
      ({ path }, at) => diff.files.findIndex((file) => file.path === path) === at,
    );
    const why = (await Promise.all(firsts.map((file) => misfit(file, read)))).find(Boolean);
    if (!why) continue;
    const fix = "Make the diff against the base, from the repository's root.";
    entry.problem(diff.field, `does not apply to the base of ${written.id}: ${why}`, fix);
  }
}

async function misfit(file: FileDiff, read: NonNullable<Base['read']>): Promise<string | undefined> {
  const removed = linesOf(file, '-');
  const isSubmodule = /^Subproject /.test(removed[0] ?? '');
  if (!file.oldPath || isSubmodule || !file.patch.hunks.some((hunk) => hunk.oldLines > 0)) return undefined;
  const text = await read(file.oldPath);
  if (text === undefined) return `it has no file ${file.oldPath}`;
  const absent = removed.find((line) => !text.includes(line.trim()));
  return absent && `${file.oldPath} has no line "${oneLine(absent, 60)}"`;
}

/** A script that nothing provides would otherwise be missed only after the agent had been paid. */
export async function checkScript(
  { entry, written, reference, hidden }: Draft,
  { read }: Base,
  command: string,
): Promise<void> {
  const script = openingScript(command);
  const added = touchedPaths([reference, hidden].flatMap((diff) => diff?.files ?? []));
  if (!read || script === undefined || added.includes(script)) return;
  // A folder on the way to it may be a link, which reads as a file.
  const steps = script.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
  if ((await Promise.all(steps.map(read))).some((text) => text !== undefined)) return;
  const fix = "Commands run in the repository's root. Add the script there, or in test.patch.";
  entry.problem(['test', 'command'], `runs ${script}, which the base of ${written.id} does not have`, fix);
}

export async function qualityLabels(
  { written, reference }: Draft,
  { read }: Base,
): Promise<Record<string, string>> {
  if (!reference) return {};
  const fix = fixOf(reference.files, reference.files);
  const changes = read && (await mapChanges(fix, { read, outline }));
  const symbols = changes?.flatMap(({ places }) =>
    places.flatMap(({ definition }) => definition?.name ?? []),
  );
  const paths = fix.flatMap(({ oldPath }) => oldPath ?? []);
  return issueLabels(written.issue, {
    paths,
    symbols: symbols ?? symbolsInHunks(reference.bytes.toString(), paths),
  });
}
