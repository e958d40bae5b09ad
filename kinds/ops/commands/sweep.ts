import { tmpdir } from 'node:os';
import { type Swept, sweepClusters } from '../../../adapters/cluster/leases.js';
import { withScratch } from '../../../adapters/sandbox/scratch.js';
import type { Env } from '../../../domain/env.js';

/** Removes what dead workers on this machine left: kind and vcluster clusters, and local clusters' files. */
export function k8sSweep({ env = process.env }: { env?: Env } = {}): Promise<Swept[]> {
  // Making a scratch folder removes its abandoned neighbours.
  return withScratch(tmpdir(), () => sweepClusters(env));
}
