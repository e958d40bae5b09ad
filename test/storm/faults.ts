import { setTimeout as sleep } from 'node:timers/promises';

/** Each takes the scene and a worker, does its harm, and undoes what a supervisor or time would. */
export const faults = {
  async killWorker({ killedAt }, worker) {
    killedAt.set(worker.key, Date.now());
    await worker.killAndRestart();
  },
  async killTemporal({ cluster }) {
    await cluster.kill();
    await cluster.start();
  },
  async fillDisk({ workers: [small] }) {
    if ((await small.fillDisk()) !== 'ENOSPC') throw new Error('The small disk did not fill');
    await sleep(2000);
    await small.freeDisk();
  },
  async killS3({ s3 }) {
    await s3.kill();
    await s3.start();
  },
  async freezeWorker({ heartbeatMs, freezes }, worker) {
    const from = Date.now();
    worker.signal('SIGSTOP');
    await sleep(heartbeatMs + 2000);
    worker.signal('SIGCONT');
    // It goes on with its steps until a heartbeat tells it that they were given to another.
    freezes.push({ key: worker.key, from, to: Date.now() + heartbeatMs });
  },
};
