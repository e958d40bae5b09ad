/**
 * Whose fault it was decides the outcome. Everything in this table is the harness's fault: it is
 * retried, and then ends the attempt as `error`, outside the rate. What an agent does (crashing,
 * spending a budget, leaving a patch that does not apply) is never a fault: what it left is graded.
 */
const faultPolicy = {
  /** The worker is shutting down; another goes on from the journal. */
  handover: { retries: Number.POSITIVE_INFINITY, firstDelayMs: 0 },
  /** Heartbeats stopped, or a later try has taken the journal over. */
  worker_lost: { retries: 20, firstDelayMs: 0 },
  /** Patient, since an outage here would otherwise strand work that is paid for. */
  store: { retries: 12, firstDelayMs: 1000 },
  /** The worker's disk is full. Another worker may take the step, or room may be made. */
  disk: { retries: 8, firstDelayMs: 1000 },
  /** The call was already retried in place for the model's `retryFor`. */
  provider: { retries: 0, firstDelayMs: 0 },
  /** The provider refuses the key. Every attempt would meet the same, so the run stops. */
  credentials: { retries: 0, firstDelayMs: 0 },
  /** Trying again cannot help: a missing program, an unknown commit, a task that needs a node. */
  permanent: { retries: 0, firstDelayMs: 0 },
  /** Checkout, setup, a sandbox, a source, and anything unforeseen. */
  infrastructure: { retries: 2, firstDelayMs: 1000 },
} as const;

export type FaultKind = keyof typeof faultPolicy;

export class Fault extends Error {
  override readonly name = 'Fault';

  constructor(
    readonly kind: FaultKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function isFaultKind(name: unknown): name is FaultKind {
  return typeof name === 'string' && Object.hasOwn(faultPolicy, name);
}

/** How long to wait after the nth fault of a kind, or undefined when its retries are used up. */
export function retryDelayMs(kind: FaultKind, nth: number): number | undefined {
  const { retries, firstDelayMs } = faultPolicy[kind];
  return nth > retries ? undefined : Math.min(firstDelayMs * 2 ** Math.min(nth - 1, 10), 30_000);
}
