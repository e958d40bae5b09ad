import { BuildCache } from '#cache/build-cache.js';
import { EventBus } from '#common/events.js';
import { Notifier } from '#notify/notifier.js';
import { Scheduler } from '#scheduler/scheduler.js';
import { WorkerPool } from '#scheduler/workers.js';
import { JobStore } from '#store/jobs.js';
import { ProjectStore } from '#store/projects.js';
import { createRouter } from './router.js';
import { jobRoutes, projectRoutes, workerRoutes } from './routes.js';

export function createService({ now = Date.now } = {}) {
  const events = new EventBus();
  const parts = {
    projects: new ProjectStore(),
    jobs: new JobStore(events, now),
    workers: new WorkerPool(events, now),
    cache: new BuildCache(),
  };
  new Scheduler(parts.jobs, parts.workers).listen(events);
  new Notifier({ projects: parts.projects }).listen(events);
  const request = createRouter({ ...projectRoutes(parts), ...jobRoutes(parts), ...workerRoutes(parts) });
  return { ...parts, request };
}
