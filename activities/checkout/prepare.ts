import type { ActivityContext } from '../context.js';
import { openCase } from '../open-context.js';

/** Puts what a case's attempts start from into the store, where every worker can reach it. */
export async function checkout(base: ActivityContext, runId: string, caseId: string): Promise<void> {
  const { kind, testCase, context } = await openCase(base, runId, caseId);
  await kind.checkout?.(testCase, context);
}

export async function index(base: ActivityContext, runId: string, caseId: string): Promise<void> {
  const { kind, testCase, context } = await openCase(base, runId, caseId);
  await kind.index?.(testCase, context);
}
