/** Where each record of a run lives. docs/stored-formats.md describes them. */
import { createHash } from 'node:crypto';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** One part of a key for any id: distinct, short, and safe on a file system that ignores case. */
export function keyPart(id: string): string {
  if (/^[a-z0-9][a-z0-9._-]{0,99}$/.test(id)) return id;
  return `${id.replace(/[^A-Za-z0-9_-]+/g, '-').slice(0, 60)}~${sha256(id).slice(0, 16)}`;
}

function attemptPath(ref: Omit<AttemptRef, 'runId'>): string {
  return `${keyPart(ref.case)}/${keyPart(ref.variant)}/${ref.attempt}`;
}

/** Tells the ledger which journals to read: those with any `paid` call, and those with a `late` one. */
export type Mark = 'paid' | 'late';

const run = (runId: string) => `runs/${runId}`;
const attempt = (ref: AttemptRef) => `${run(ref.runId)}/attempts/${attemptPath(ref)}`;

export const keys = {
  blobs: 'blobs/',
  unusedBlobs: 'unused-blobs.json',
  blob: (hash: string) => `blobs/${hash.slice(0, 2)}/${hash}`,
  writeProbe: 'conditional-write-probe',
  campaigns: 'campaigns/',
  campaign: (id: string) => `campaigns/${id}/campaign.json`,
  firings: (id: string) => `campaigns/${id}/firings/`,
  firing: (id: string, runId: string) => `campaigns/${id}/firings/${runId}.json`,
  request: (idempotencyKey: string) => `requests/${sha256(idempotencyKey)}.json`,
  layers: 'layers/',
  layer: (id: string, file: 'layer.json' | 'files.tar' | 'used') => `layers/${id}/${file}`,
  setupStart: (hash: string) => `setups/${hash}.json`,
  mining: 'mining',
  miningOutcomes: (job: string) => `mining/jobs/${job}/`,
  miningOutcome: (job: string, at: number) => `mining/jobs/${job}/${String(at).padStart(7, '0')}.json`,
  pruned: (runId: string) => `pruned/${runId}`,
  runs: 'runs/',
  run: (runId: string) => `${run(runId)}/run.json`,
  ending: (runId: string) => `${run(runId)}/ending.json`,
  steering: (runId: string) => `${run(runId)}/steering.json`,
  marks: (runId: string, mark: Mark) => `${run(runId)}/${mark}/`,
  mark: (ref: AttemptRef, mark: Mark) => `${run(ref.runId)}/${mark}/${attemptPath(ref)}.json`,
  planPage: (runId: string, hash: string) => `${run(runId)}/plan/${hash}.json`,
  stages: (runId: string) => `${run(runId)}/stages/`,
  stage: (runId: string, firstProbe: number) =>
    `${run(runId)}/stages/${String(firstProbe).padStart(7, '0')}.json`,
  explanations: (runId: string) => `explanations/${runId}/`,
  explanation: (runId: string, id: string) => `explanations/${runId}/${id}`,
  controlRun: (runId: string, hash: string) => `${run(runId)}/controls/${hash}.json`,
  timings: (suiteName: string) => `timings/${keyPart(suiteName)}.json`,
  rollup: (runId: string) => `${run(runId)}/results.jsonl`,
  results: (runId: string) => `${run(runId)}/results/`,
  result: (ref: AttemptRef) => `${run(ref.runId)}/results/${attemptPath(ref)}.json`,
  errors: (runId: string) => `${run(runId)}/errors/`,
  error: (ref: AttemptRef) => `${run(ref.runId)}/errors/${attemptPath(ref)}.json`,
  labels: (runId: string) => `${run(runId)}/labels/`,
  label: (ref: AttemptRef) => `${run(ref.runId)}/labels/${attemptPath(ref)}.json`,
  trace: (ref: AttemptRef) => `${attempt(ref)}/trace.jsonl`,
  journal: (ref: AttemptRef) => `${attempt(ref)}/journal/`,
  event: (ref: AttemptRef, seq: number) => `${attempt(ref)}/journal/${String(seq).padStart(6, '0')}.json`,
  kept: (ref: AttemptRef) => `${attempt(ref)}/journal/kept.jsonl`,
  lateEvent: (ref: AttemptRef, name: string) => `${attempt(ref)}/journal/late-${name}.json`,
};
