import { openServices, type Services } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import type { Case } from '../../domain/kinds.js';
import { kindNamed } from '../../domain/kinds.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import type { AttemptDetail } from '../../domain/report/attempt-detail.js';
import { attemptNamed, caseNamed } from '../../domain/runs/lookup.js';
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
  return {
    ...ref,
    kind: entry.kind,
    labels: entry.labels,
    result: result ?? null,
    // Imported results come without their cases.
    ...(run.importedFrom ? {} : await materialOf(services, await services.runs.case(entry), ref)),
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
