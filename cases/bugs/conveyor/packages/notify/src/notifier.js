import { setTimeout as sleep } from 'node:timers/promises';
import { JOB_FINISHED } from '#common/events.js';
import { payloadFor } from './payload.js';
import { postJson } from './transport.js';

const BACKOFF_MS = [0, 1000, 10_000, 60_000];

export class Notifier {
  constructor({ projects, fetcher = fetch, wait = sleep }) {
    this.projects = projects;
    this.fetcher = fetcher;
    this.wait = wait;
  }

  listen(events) {
    events.on(JOB_FINISHED, async (job) => {
      const project = this.projects.get(job.project);
      if (project.webhook) job.delivery = await this.deliver(project.webhook, payloadFor(project, job));
    });
  }

  /** Never rejects: a receiver's trouble is not the job's. */
  async deliver(url, payload) {
    let problem;
    for (const [index, delay] of BACKOFF_MS.entries()) {
      await this.wait(delay);
      try {
        await postJson(url, payload, this.fetcher);
        return { delivered: true, tries: index + 1 };
      } catch (error) {
        problem = error.message;
      }
    }
    return { delivered: false, tries: BACKOFF_MS.length, problem };
  }
}
