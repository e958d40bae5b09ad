import { invalid } from '#common/errors.js';

const DEFAULT_RETRIES = 2;
const MAX_RETRIES = 10;

/** Checks the body of `POST /projects/:name/jobs` and fills in its defaults. */
export function parseJobRequest(project, body) {
  if (typeof body.script !== 'string' || body.script === '') throw invalid('script is required');
  const retries = body.retries || DEFAULT_RETRIES;
  if (!Number.isInteger(retries) || retries < 0 || retries > MAX_RETRIES) {
    throw invalid(`retries must be a whole number from 0 to ${MAX_RETRIES}`);
  }
  const slots = body.slots ?? 1;
  if (!Number.isInteger(slots) || slots < 1) throw invalid('slots must be a positive whole number');
  return {
    project: project.name,
    script: body.script,
    branch: body.branch || 'main',
    env: body.env ?? {},
    tags: body.tags ?? [],
    priority: body.priority ?? 0,
    group: body.group,
    cacheKey: body.cacheKey,
    retries,
    slots,
  };
}
