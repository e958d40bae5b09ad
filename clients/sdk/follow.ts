import { setTimeout as sleep } from 'node:timers/promises';
import { type Temporal, workflowUrl } from '../../adapters/temporal/connection.js';
import { isPrivate } from '../../adapters/temporal/queues.js';
import { RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import type { RunProgress, Tally } from '../../domain/orchestration/contract.js';
import { doneOf, timeLeftMs } from '../../domain/runs/status.js';
import { unservedQueue } from './status.js';

/** Each look is a query, which costs nothing on the embedded server, but which Temporal Cloud bills. */
const everyMs = { embedded: 500, cluster: 2000 };
const stepsEveryMs = 2000;
const attemptsAsked = 16;

export interface Progress extends RunProgress {
  runId: string;
  /** At the pace since this command began to watch, or the run went on after a pause. */
  timeLeftMs: number | null;
  /** What steps under way are doing or waiting for. */
  doing: string[];
  uiUrl?: string;
}

export interface FollowOptions {
  /** Stops the work of this process and rejects. The run can be resumed. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** Resolves when the run has ended, or has paused itself and has nothing left under way. */
export async function follow(
  temporal: Temporal,
  runId: string,
  queue: string,
  options: FollowOptions,
): Promise<void> {
  const workflow = new RunWorkflow(temporal, runId);
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, options.signal ?? over.signal]);
  const watcher = new Watcher(temporal, workflow, runId, queue, options);
  try {
    const outcome = await Promise.race([workflow.result(signal), watcher.untilSelfPaused(signal)]);
    // A query would do too, but one of an ended workflow replays its whole history.
    if (outcome?.tally) watcher.showEnd(outcome.tally);
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error;
  } finally {
    over.abort();
  }
}

class Watcher {
  #first: { done: number; at: number } | undefined;
  #last: RunProgress = { tally: { planned: 0, pass: 0, fail: 0, error: 0, unscored: 0, usd: 0 }, running: 0 };
  #doing = { texts: [] as string[], at: Date.now() };

  constructor(
    private readonly temporal: Temporal,
    private readonly workflow: RunWorkflow,
    private readonly runId: string,
    private readonly queue: string,
    private readonly options: FollowOptions,
  ) {}

  async untilSelfPaused(signal: AbortSignal): Promise<undefined> {
    this.#tell();
    for (;;) {
      await sleep(this.temporal.embedded ? everyMs.embedded : everyMs.cluster, undefined, { signal });
      const { pause, running } = await this.#look(signal);
      if (pause && pause.by !== 'operator' && running === 0) return;
    }
  }

  showEnd(tally: Tally): void {
    this.#last = { tally, running: 0 };
    this.#doing.texts = [];
    this.#tell();
  }

  /** Never rejects: a look can fail while a worker or the server is away, and the run goes on. */
  async #look(signal: AbortSignal): Promise<RunProgress> {
    this.#last = await this.workflow.progress(signal).catch(() => this.#last);
    if (this.options.onProgress && Date.now() - this.#doing.at >= stepsEveryMs) {
      this.#doing = { texts: await this.#askSteps().catch(() => []), at: Date.now() };
    }
    if (!signal.aborted) this.#tell();
    return this.#last;
  }

  async #askSteps(): Promise<string[]> {
    const steps = await this.workflow.pendingSteps(attemptsAsked);
    const unserved = !isPrivate(this.queue) && (await unservedQueue(this.temporal, this.queue, steps));
    return [...new Set([unserved, ...steps.map(({ doing }) => doing)].flatMap((text) => text || []))];
  }

  #tell(): void {
    const { tally, pause } = this.#last;
    // The pace is measured afresh after a pause.
    if (pause) this.#first = undefined;
    else if (tally.planned > 0) this.#first ??= { done: doneOf(tally), at: Date.now() };
    const recent = this.#first && { done: doneOf(tally) - this.#first.done, ms: Date.now() - this.#first.at };
    this.options.onProgress?.({
      ...this.#last,
      runId: this.runId,
      timeLeftMs: recent ? timeLeftMs(tally, recent) : null,
      doing: this.#doing.texts,
      uiUrl: workflowUrl(this.temporal, this.workflow.id),
    });
  }
}
