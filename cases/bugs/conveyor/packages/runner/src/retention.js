/** The attempts whose workspaces can be deleted. The most recent are kept, for debugging. */
export function expiredAttempts(job, keep) {
  const newestFirst = [...job.attempts].sort((a, b) => b.startedAt - a.startedAt);
  return newestFirst.slice(keep);
}
