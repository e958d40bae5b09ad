import { limits } from '../limits.js';

/** Names one attempt of a run. Attempts count from 1. */
export interface AttemptId {
  case: string;
  variant: string;
  attempt: number;
}

export interface AttemptRef extends AttemptId {
  runId: string;
}

export function runWorkflowId(runId: string): string {
  return `run/${runId}`;
}

/** Temporal's SQL databases hold ids of 255 bytes, and servers on them refuse longer ones. */
const longestWorkflowId = 255;
/** Room for the hash that keeps a shortened name unique, and for a few characters before it. */
const shortestPart = 24;

/** `run/RUN/CASE/VARIANT/ATTEMPT`. A case or variant whose name is too long for that is shortened. */
export function attemptWorkflowId(ref: AttemptRef): string {
  const run = runWorkflowId(ref.runId);
  const room = longestWorkflowId - `${run}///${limits.attempts * 2}`.length;
  // The variant's part does not depend on the case, so that `variantIn` is the same for all its attempts.
  const variant = shortened(escaped(ref.variant), room - shortestPart);
  return `${run}/${shortened(escaped(ref.case), room - byteLength(variant))}/${variant}/${ref.attempt}`;
}

/** `case/variant/attempt`: readable, and unique within a run even where ids hold slashes. */
export function attemptName(id: AttemptId): string {
  return `${escaped(id.case)}/${escaped(id.variant)}/${id.attempt}`;
}

function escaped(text: string): string {
  return text.replace(/[%/]/g, encodeURIComponent);
}

function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** A line for Temporal's UI, which takes up to 400 bytes of JSON. */
export function summaryText(text: string): string {
  return shortened(text, 160);
}

/** The text, or as much of its start as fits in so many bytes with a hash of the whole after it. */
function shortened(text: string, bytes: number): string {
  if (byteLength(text) <= bytes) return text;
  const tail = `~${stableHash(text)}`;
  const head = new TextDecoder().decode(new TextEncoder().encode(text).slice(0, bytes - tail.length));
  // The cut may fall inside a character, or inside an escape.
  return head.replace(/(%.?)?\uFFFD*$/u, '') + tail;
}

/** 64-bit FNV-1a, in hex. Workflows cannot use Node's own hashes. */
function stableHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text))
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, '0');
}

export function variantIn(attemptWorkflowId: string): string {
  return decodeURIComponent(attemptWorkflowId.split('/').at(-2) ?? '');
}
