import { loginName } from '../../adapters/login-name.js';
import { openServices } from '../../adapters/services.js';
import { deleteLabel, putLabel, readLabel } from '../../adapters/store/labels.js';
import type { Env } from '../../domain/env.js';
import { type AttemptRef, attemptName } from '../../domain/orchestration/attempt-ref.js';
import { ConflictError, InputError, NotFoundError } from '../../domain/problems.js';
import { labelled, tagsFor } from '../../domain/runs/labels.js';
import { attemptNamed } from '../../domain/runs/lookup.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import { nameAmong } from '../../domain/suite/suggest.js';

export interface LabelOptions {
  /** The user's login name by default. */
  by?: string;
  /** Without one, an earlier label's note is kept. An empty one removes it. */
  note?: string;
  env?: Env;
}

/**
 * Overrules or confirms the tag of a failed attempt, and gives the attempt as reports now see it.
 * The rule's tag is kept. A null tag takes the label back.
 */
export async function label(
  ref: AttemptRef,
  tag: string | null,
  { by, note, env = process.env }: LabelOptions = {},
): Promise<AttemptResult> {
  const { runs, store } = await openServices(env);
  const { runId, ...id } = attemptNamed(await runs.get(ref.runId), ref);
  const result = await runs.result({ runId, ...id });
  if (!result) throw new NotFoundError(`Run ${runId} has no result for ${attemptName(id)}.`);
  const tags = tagsFor(result);
  if (tags.length === 0) {
    const why = result.outcome === 'fail' ? 'is of a kind that has none' : `is not one (${result.outcome})`;
    throw new ConflictError(`Only a failed attempt has a tag, and ${attemptName(id)} ${why}.`);
  }
  const known = tag === null ? null : tagNamed(tags, tag);
  if (!known) return deleteLabel(store, { runId, ...id }).then(() => result);
  const keptNote = note ?? (await readLabel(store, { runId, ...id }))?.note;
  const signed = { by: by?.trim() || loginName(), note: keptNote || undefined, at: new Date().toISOString() };
  const record = { format: 1 as const, ...id, tag: known, ...signed };
  await putLabel(store, runId, record);
  return labelled(result, record);
}

function tagNamed(tags: readonly string[], text: string): string {
  const tag = nameAmong(tags, text);
  if (!tag)
    throw new InputError(
      `${JSON.stringify(text)} is not a tag of this kind of case. Use ${tags.join(', ')}.`,
    );
  return tag;
}
