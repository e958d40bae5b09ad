import { statfs } from 'node:fs/promises';
import { Fault } from '../domain/orchestration/faults.js';

const leastFreeBytes = 8 * 2 ** 20;

/** On a full disk an agent's commands and the hidden tests fail like any others, which must not be scored. */
export class DiskWatch {
  #fault: Fault | undefined;

  constructor(private readonly folder: string) {}

  /** The fault, if the disk is full or has been at any earlier look. */
  async look(): Promise<Fault | undefined> {
    const disk = await statfs(this.folder).catch(() => undefined);
    if (disk && disk.blocks > 0 && disk.bavail * disk.bsize < leastFreeBytes) {
      this.#fault ??= new Fault('disk', `The disk that holds ${this.folder} is full`);
    }
    return this.#fault;
  }

  async check(): Promise<void> {
    const fault = await this.look();
    if (fault) throw fault;
  }
}
