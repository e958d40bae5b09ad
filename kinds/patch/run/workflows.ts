import { isCancellation } from '@temporalio/workflow';
import type { Activities } from '../../../activities/index.js';
import { faultOf, step } from '../../../workflows/steps.js';
import type { importActivities } from './import/index.js';
import type { ImportFault, ImportInput } from './import/job.js';

type Importing = Activities<typeof importActivities>;

/**
 * Leaves an outcome in the store for each commit of a batch, and gives the faults of those that have none. A batch
 * is small, so its history is too.
 */
export async function importCommits({
  job,
  commits,
  concurrency,
  routing,
}: ImportInput): Promise<ImportFault[]> {
  const faults: ImportFault[] = [];
  let next = 0;

  async function importOne(at: number): Promise<void> {
    const name = commits[at];
    try {
      const isProven = await step(
        routing,
        { summary: `Prove ${name}`, machine: true },
        (activities: Importing) => activities.proveCommit(job, at),
      );
      if (!isProven) return;
      await step(routing, { summary: `Write the issue of ${name}` }, (activities: Importing) =>
        activities.describeCommit(job, at),
      );
    } catch (error) {
      if (isCancellation(error)) throw error;
      faults.push({ at, ...faultOf(error) });
    }
  }

  const lane = async () => {
    while (next < commits.length && !faults.some(({ kind }) => kind === 'credentials'))
      await importOne(next++);
  };
  await Promise.all(Array.from({ length: concurrency }, lane));
  return faults;
}
