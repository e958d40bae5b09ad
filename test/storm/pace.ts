import { setTimeout as sleep } from 'node:timers/promises';

/** Lets a workload take only `allowed` steps, such as model calls, so that it cannot outpace the faults meant for it. */
export class Pace {
  allowed = Number.POSITIVE_INFINITY;
  taken = 0;

  /** A step that nobody waits for any longer is let through, and does not count. */
  async step(isAbandoned: () => boolean): Promise<void> {
    do await sleep(30);
    while (this.taken >= this.allowed && !isAbandoned());
    if (!isAbandoned()) this.taken++;
  }
}
