import { CancellationScope } from '@temporalio/workflow';
import type { PlannedAttempt, RunInput } from '../domain/orchestration/contract.js';
import { faultOf, step } from './steps.js';

const atOnce = 4;
/** Many attempts can share one failure, and each carries its own copy. */
const longestCarriedFailure = 300;
const preparations = ['checkout', 'index'] as const;

type Preparation = (typeof preparations)[number];

/** Checkouts and indexes, each made once for all the attempts that share it. */
export class Preparations {
  readonly #states = new Map<string, 'pending' | 'ready' | { failure: string }>();
  readonly #scope = new CancellationScope();
  pending = 0;

  constructor(
    private readonly input: RunInput,
    private readonly onChange: () => void,
  ) {}

  /** Whether the attempt need wait no longer: all is ready, or something failed. */
  isSettled(attempt: PlannedAttempt): boolean {
    return this.#firstUnready(attempt) === undefined || this.failureOf(attempt) !== undefined;
  }

  failureOf(attempt: PlannedAttempt): string | undefined {
    const state = this.#firstUnready(attempt)?.state;
    return attempt.unprepared ?? (typeof state === 'object' ? state.failure : undefined);
  }

  /** The attempt as the next history should see it: what is done for it is not asked for again. */
  carriedOver(attempt: PlannedAttempt): PlannedAttempt {
    const carried = { ...attempt, unprepared: this.failureOf(attempt)?.slice(0, longestCarriedFailure) };
    for (const preparation of preparations) {
      if (carried.unprepared || this.#states.get(`${preparation}:${attempt[preparation]}`) === 'ready')
        delete carried[preparation];
    }
    return carried;
  }

  /** Starts what these attempts still lack, in their order. */
  startFor(attempts: PlannedAttempt[]): void {
    for (const attempt of attempts) {
      if (this.pending >= atOnce) return;
      const unready = this.#firstUnready(attempt);
      if (unready && !unready.state) void this.#prepare(unready.preparation, unready.key, attempt.case);
    }
  }

  cancel(): void {
    this.#scope.cancel();
  }

  #firstUnready(attempt: PlannedAttempt) {
    return preparations
      .filter((preparation) => attempt[preparation] !== undefined)
      .map((preparation) => ({ preparation, key: `${preparation}:${attempt[preparation]}` }))
      .map((each) => ({ ...each, state: this.#states.get(each.key) }))
      .find(({ state }) => state !== 'ready');
  }

  async #prepare(preparation: Preparation, key: string, caseId: string): Promise<void> {
    const { runId, routing } = this.input;
    const options = { summary: `The ${preparation} for ${caseId}`, machine: true };
    this.#states.set(key, 'pending');
    this.pending++;
    try {
      await this.#scope.run(() =>
        step(routing, options, (activities) => activities[preparation](runId, caseId)),
      );
      this.#states.set(key, 'ready');
    } catch (error) {
      this.#states.set(key, { failure: `The ${preparation} failed: ${faultOf(error).message}` });
    }
    this.pending--;
    this.onChange();
  }
}
