/** The agent's own time. It stands still until started, and while the harness is what keeps it waiting. */
export class Clock {
  readonly #expiry = new AbortController();
  #holds = 1;
  #since = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private elapsedMs: number,
    private readonly limitMs: number,
  ) {}

  /** Aborted when the time is up. */
  get expired(): AbortSignal {
    return this.#expiry.signal;
  }

  now(): number {
    const measured = this.elapsedMs + (this.#holds === 0 ? performance.now() - this.#since : 0);
    // A timer can fire a moment early.
    return this.expired.aborted ? Math.max(measured, this.limitMs) : measured;
  }

  start(): void {
    if (--this.#holds > 0) return;
    this.#since = performance.now();
    const leftMs = this.limitMs - this.elapsedMs;
    if (leftMs > 0) this.#timer = setTimeout(() => this.#expiry.abort(), leftMs);
    else this.#expiry.abort();
  }

  stop(): void {
    this.elapsedMs = this.now();
    this.#holds++;
    clearTimeout(this.#timer);
  }

  /** Counts time that was spent off the clock, and has turned out to be the agent's. */
  charge(ms: number): void {
    this.stop();
    this.elapsedMs += ms;
    this.start();
  }

  /** Runs work off the clock, first giving back time that the provider wasted. */
  async off<T>(work: () => Promise<T>, refundMs = 0): Promise<T> {
    this.stop();
    this.elapsedMs = Math.max(0, this.elapsedMs - refundMs);
    try {
      return await work();
    } finally {
      this.start();
    }
  }
}
