import { slotsInUse, utilisation } from '#scheduler/capacity.js';

function attemptView({ number, worker, exitCode = null, lost = false }) {
  return { number, worker, exitCode, lost };
}

export function jobView(job) {
  const attempts = [...job.attempts].sort((a, b) => b.startedAt - a.startedAt).map(attemptView);
  return {
    id: job.id,
    project: job.project,
    branch: job.branch,
    state: job.state,
    latest: attempts[0] ?? null,
    attempts,
    delivery: job.delivery ?? null,
  };
}

export function workerView(worker, runningJobs) {
  const used = slotsInUse(worker, runningJobs);
  return { name: worker.name, slots: worker.slots, used, utilisation: utilisation(used, worker.slots) };
}
