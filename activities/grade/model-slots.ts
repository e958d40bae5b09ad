import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { abortable } from '../../adapters/temporal/abortable.js';
import { runWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import { modelHold, type SlotRequest } from '../../domain/orchestration/contract.js';
import type { AttemptContext } from '../context.js';

/** An attempt far back in the line asks less often. */
const askAgainMs = { perPlace: 100, most: 5000 };

/**
 * An attempt's slots of the models that have a `concurrency`. The run's workflow hands them out, which
 * keeps each limit exact across workers.
 */
export class ModelSlots {
  constructor(private readonly context: AttemptContext) {}

  /** Gives a slot back. It does no harm where the attempt holds none. */
  async release(model: string): Promise<void> {
    if (!this.#isLimited(model)) return;
    await this.#send(model, false).catch((error: unknown) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
  }

  /** Waits for a slot of the model, and holds it for as long as the work takes. */
  async holding<T>(model: string, work: () => Promise<T>): Promise<T> {
    if (!this.#isLimited(model)) return work();
    try {
      await this.#take(model);
      return await work();
    } finally {
      // If this fails, the run's workflow frees the slot when the attempt ends.
      await this.release(model).catch(() => undefined);
    }
  }

  async #take(model: string): Promise<void> {
    const { signal, draining, progress } = this.context;
    const interrupted = AbortSignal.any([signal, draining]);
    const placeInLine = () =>
      abortable(Context.current().client, interrupted, () =>
        this.#run().query<number, [SlotRequest]>('placeInLine', this.#request(model, true)),
      ).catch((error: unknown) => {
        interrupted.throwIfAborted();
        if (error instanceof WorkflowNotFoundError) throw error;
        // No worker answered for the run just now.
        return Number.POSITIVE_INFINITY;
      });
    await this.#send(model, true);
    for (let place = await placeInLine(); place !== 0; place = await placeInLine()) {
      progress(`waiting: a free slot of the judge ${model}`);
      // A resumed run ignores the request until it adopts this attempt, and each signal lengthens its history.
      const waitMs = place < 0 ? askAgainMs.most : Math.min(place * askAgainMs.perPlace, askAgainMs.most);
      await sleep(waitMs, undefined, { signal: interrupted }).catch(() => interrupted.throwIfAborted());
      if (place < 0) await this.#send(model, true);
    }
    progress(undefined);
  }

  #isLimited(model: string): boolean {
    return this.context.suite.models[model]?.concurrency !== undefined;
  }

  #send(model: string, wanted: boolean): Promise<void> {
    return this.#run().signal('slot', this.#request(model, wanted));
  }

  #request(model: string, wanted: boolean): SlotRequest {
    const workflowId = Context.current().info.workflowExecution?.workflowId ?? '';
    return { workflowId, hold: modelHold(model), wanted };
  }

  #run() {
    return Context.current().client.workflow.getHandle(runWorkflowId(this.context.ref.runId));
  }
}
