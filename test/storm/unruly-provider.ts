import { once } from 'node:events';
import { createServer } from 'node:http';
import { sha256 } from '../../adapters/store/keys.js';
import { scriptedModel } from '../support/scripted-model.js';

const mishaps = [{ status: 429, headers: { 'retry-after': '0.2' } }, { status: 500 }, { cut: true }];

/** Its price is in Retrial's catalogue, which is all that `import git` can use. */
export const pricedModel = { provider: 'openai', model: 'gpt-4o' } as const;
export const tokensOf = ({ serial }) => ({ input: 100, output: serial, cacheRead: 0, cacheWrite: 0 });

/**
 * Serves every job's models at `URL/JOB/MODEL/v1`, and keeps each job's bill in `job.calls`. A call's serial number is
 * its count of output tokens, by which any record of it can be found, and it stands in the reply's text as `#SERIAL#`.
 */
export async function unrulyProvider(jobs, killedAt: Map<string, number>, isMishap: () => boolean) {
  const jobAt = (path) => jobs.find(({ name }) => name === path.split('/')[1]);
  const models = await scriptedModel(async (request) => {
    // The server's own log of requests is not needed, and would grow large.
    models.requests.length = 0;
    const job = jobAt(request.path);
    const conversation = JSON.stringify(request.messages);
    for (const [, serial] of conversation.matchAll(/#(\d+)#/g)) job.actedOn.add(Number(serial));
    if (isMishap()) {
      const mishap = mishaps[job.mishaps.length % mishaps.length];
      job.mishaps.push(mishap);
      return mishap;
    }
    const call = {
      serial: job.calls.length + 1,
      model: request.path.split('/')[2],
      key: request.headers.authorization.replace('Bearer ', ''),
      question: sha256(request.path + conversation),
      at: Date.now(),
      answeredAt: Number.POSITIVE_INFINITY,
    };
    job.calls.push(call);
    await job.pace.step(() => killedAt.has(call.key));
    call.answeredAt = Date.now();
    return { text: `#${call.serial}#`, ...job.reply(request, call.model), tokens: tokensOf(call) };
  });
  const registry = createServer(async (request, response) => {
    await jobAt(request.url).pace.step(() => request.socket.destroyed);
    response.end('library');
  });
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  return {
    url: models.url,
    /** What a `setup` downloads from, at `URL/JOB`. A download is a step too, so faults find layers half built. */
    registryUrl: `http://127.0.0.1:${registry.address().port}`,
    async close() {
      registry.close().closeAllConnections();
      await models.close();
    },
  };
}
