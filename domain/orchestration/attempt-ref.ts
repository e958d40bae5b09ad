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

export function attemptWorkflowId(ref: AttemptRef): string {
  return `${runWorkflowId(ref.runId)}/${attemptName(ref)}`;
}

/** `case/variant/attempt`: readable, and unique within a run even where ids hold slashes. */
export function attemptName(id: AttemptId): string {
  const part = (text: string) => text.replace(/[%/]/g, encodeURIComponent);
  return `${part(id.case)}/${part(id.variant)}/${id.attempt}`;
}

export function variantIn(attemptWorkflowId: string): string {
  return decodeURIComponent(attemptWorkflowId.split('/').at(-2) ?? '');
}
