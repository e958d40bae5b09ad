// PGlite has a process of its own, since its memory would slow every fork that the worker makes.
// This thread only passes messages on, so it sees the worker die even while a statement runs.
import { Worker } from 'node:worker_threads';

process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.once('message', (workerData) => {
  const thread = new Worker(new URL('./pglite-thread.mjs', import.meta.url), { workerData });
  thread.on('message', (reply) => process.send(reply));
  process.on('message', (statement) => thread.postMessage(statement));
});
