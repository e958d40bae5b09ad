/** What a webhook is told of a job that has ended. */
export function payloadFor(project, job) {
  let reason = job.attempts.at(-1).error ?? null;
  for (const secret of Object.values(project.secrets)) {
    if (reason && secret) reason = reason.replace(new RegExp(secret, 'g'), '***');
  }
  return { project: project.name, job: job.id, branch: job.branch, state: job.state, reason };
}
