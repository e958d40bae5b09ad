/** A job's own variables override its project's. Secrets and Conveyor's own override both. */
export function environmentFor(project, job, attempt) {
  const configured = Object.assign(project.env, job.env);
  return {
    ...configured,
    ...project.secrets,
    CONVEYOR_JOB: String(job.id),
    CONVEYOR_ATTEMPT: String(attempt.number),
    CONVEYOR_BRANCH: job.branch,
  };
}
