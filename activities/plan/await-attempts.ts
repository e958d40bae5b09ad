import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { CancelledFailure, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { abortable } from '../../adapters/temporal/abortable.js';
import type { AttemptSummary, BatchSummary } from '../../domain/orchestration/contract.js';
import type { ActivityContext } from '../context.js';

const longestWaitMs = 60_000;
const gatherMs = 50;

export interface EndedAttempt {
  workflowId: string;
  /** Missing where the workflow was cancelled, terminated or failed. */
  summary?: AttemptSummary | BatchSummary;
  cancelled?: boolean;
}

/** Waits, for a while, until some of these attempt workflows have ended, and returns those. */
export async function awaitAttempts(
  { signal, draining }: ActivityContext,
  workflowIds: string[],
): Promise<EndedAttempt[]> {
  const { client } = Context.current();
  const ended: EndedAttempt[] = [];
  const watch = async (workflowId: string) => {
    try {
      ended.push({ workflowId, summary: await client.workflow.getHandle(workflowId).result() });
    } catch (error) {
      if (!(error instanceof WorkflowFailedError || error instanceof WorkflowNotFoundError)) throw error;
      ended.push({ workflowId, cancelled: error.cause instanceof CancelledFailure });
    }
  };
  const done = new AbortController();
  const interrupted = AbortSignal.any([done.signal, signal, draining]);
  try {
    await Promise.race([
      abortable(client, interrupted, () => Promise.race(workflowIds.map(watch))).then(() => sleep(gatherMs)),
      sleep(longestWaitMs, undefined, { signal: interrupted }),
    ]);
    return [...ended];
  } catch (error) {
    draining.throwIfAborted();
    throw error;
  } finally {
    done.abort();
  }
}
