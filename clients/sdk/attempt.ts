import { kindOf } from '../../activities/kind.js';
import { openServices, type Services } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { whyOnlyFromStart } from '../../domain/forks/forkable.js';
import type { Case } from '../../domain/kinds.js';
import { kindNamed } from '../../domain/kinds.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import type { AttemptDetail } from '../../domain/report/attempt-detail.js';
import { attemptNamed, caseNamed, variantNamed } from '../../domain/runs/lookup.js';
import { readPatch, readResult } from './read-run.js';

/** An attempt's result, with what its agent was asked and, for a patch, its diff and the reference. */
export async function attemptDetail(ref: AttemptRef, options: { env?: Env } = {}): Promise<AttemptDetail> {
  return readAttempt(await openServices(options.env), ref);
}

export async function readAttempt(services: Services, typed: AttemptRef): Promise<AttemptDetail> {
  const run = await services.runs.get(typed.runId);
  const ref = attemptNamed(run, typed);
  const entry = caseNamed(run, ref.case);
  const result = await readResult(services, ref);
  const start = await services.runs.start(run, ref);
  // Imported results come without their cases.
  const frozen = run.importedFrom ? undefined : await services.runs.case(entry);
  const replayable = frozen !== undefined && (await kindOf(entry.kind)).replayable(frozen);
  return {
    ...ref,
    forkedFrom: start && run.parent && { runId: run.parent.runId, ...start.from, at: start.at },
    onlyFromStart: whyOnlyFromStart(variantNamed(run.suite, ref.variant), replayable),
    kind: entry.kind,
    labels: entry.labels,
    result: result ?? null,
    ...(frozen && (await materialOf(services, frozen, ref))),
  };
}

async function materialOf(
  services: Services,
  frozen: Case,
  ref: AttemptRef,
): Promise<Pick<AttemptDetail, 'task' | 'patch' | 'reference'>> {
  const { task, reference } = kindNamed(frozen.kind).schema.describe(frozen);
  return {
    task,
    patch: await readPatch(services, ref),
    reference: reference && (await services.blobs.text(reference)),
  };
}
