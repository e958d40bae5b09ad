import type { Snapshot } from '../../adapters/git/snapshot.js';
import type { StepContext } from '../context.js';
import { openIndex } from './open-index.js';

/** The index step. Idempotent, and quick when the index is already there. */
export async function indexSnapshot(snapshot: Snapshot, context: StepContext): Promise<void> {
  await openIndex(snapshot, context.suite.search, context);
}
