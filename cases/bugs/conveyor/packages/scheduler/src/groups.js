/** Of a project's jobs that name the same group, such as deployments, one runs at a time. */
export class Groups {
  #taken = new Set();

  isFree(job) {
    return !job.group || !this.#taken.has(keyOf(job));
  }

  take(job) {
    if (job.group) this.#taken.add(keyOf(job));
  }

  release(job) {
    if (job.group) this.#taken.delete(keyOf(job));
  }
}

function keyOf(job) {
  return JSON.stringify([job.project, job.group]);
}
