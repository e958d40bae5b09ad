import { type StatsFs, statfsSync } from 'node:fs';
import { Fault } from '../domain/orchestration/faults.js';

const leastFreeBytes = 8 * 2 ** 20;

/** It blocks, since each attempt looks several times and a thread's hand-over would cost more than the call. */
function statsOf(folder: string): StatsFs | undefined {
  try {
    return statfsSync(folder);
  } catch {
    return undefined;
  }
}

/** On a full disk an agent's commands and the hidden tests fail like any others, which must not be scored. */
export class DiskWatch {
  #fault: Fault | undefined;

  constructor(private readonly folder: string) {}

  /** The fault, if the disk is full or has been at any earlier look. */
  async look(): Promise<Fault | undefined> {
    const disk = statsOf(this.folder);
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
