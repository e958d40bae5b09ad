import { matchesWildcard } from '#common/patterns.js';
import { parseJobRequest } from './job-request.js';
import { jobView, workerView } from './views.js';

export function projectRoutes({ projects, cache }) {
  return {
    'POST /projects': (_params, body) => ({ name: projects.create(body).name }),

    'POST /projects/:name/cache/purge': ({ name }, { prefix = '' }) => {
      const project = projects.get(name);
      return { project: project.name, removed: cache.purge(prefix) };
    },
  };
}

export function jobRoutes({ projects, jobs }) {
  return {
    'POST /projects/:name/jobs': ({ name }, body) => {
      const project = projects.get(name);
      const request = parseJobRequest(project, body);
      const held = project.protectedBranches.some((pattern) => matchesWildcard(request.branch, pattern));
      return jobView(jobs.submit(request, { held }));
    },

    'GET /jobs/:id': ({ id }) => jobView(jobs.get(Number(id))),

    'POST /jobs/:id/approve': ({ id }) => jobView(jobs.approve(Number(id))),

    'POST /jobs/:id/report': ({ id }, { exitCode, startedAt, error }) =>
      jobView(jobs.report(Number(id), { exitCode, startedAt, error })),
  };
}

export function workerRoutes({ workers, jobs }) {
  const view = (worker) => workerView(worker, jobs.inState('running'));
  return {
    'GET /workers': () => workers.list().map(view),

    'POST /workers': (_params, body) => view(workers.join(body)),

    'POST /workers/:name/heartbeat': ({ name }) => {
      workers.heartbeat(name);
      return {};
    },
  };
}
