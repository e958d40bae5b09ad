/** The slots that a worker's running jobs take up. */
export function slotsInUse(worker, runningJobs) {
  return runningJobs
    .filter((job) => job.attempts.at(-1).worker === worker.name)
    .reduce((sum, job) => sum + job.slots, 0);
}

/** How busy a worker is, from 0 to 100. */
export function utilisation(used, total) {
  return Math.round((100 * used) / total);
}

/** The least busy worker that has the job's tags and room for it. */
export function pickWorker(job, workers, runningJobs) {
  const candidates = workers
    .filter((worker) => job.tags.every((tag) => worker.tags.includes(tag)))
    .map((worker) => ({ worker, used: slotsInUse(worker, runningJobs) }))
    .filter(({ worker, used }) => used + job.slots <= worker.slots)
    .sort((a, b) => utilisation(a.used, a.worker.slots) - utilisation(b.used, b.worker.slots));
  return candidates[0]?.worker;
}
