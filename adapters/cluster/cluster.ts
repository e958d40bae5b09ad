import type { Env } from '../../domain/env.js';

/** What kubectl needs to reach a cluster. */
export interface KubectlTarget {
  /** A file of this try's own, whose current context is the cluster. */
  readonly kubeconfig: string;
  readonly kubectl: string;
}

/** A cluster for the length of one try. */
export interface Cluster extends KubectlTarget {
  /** Why pods cannot run on it, if they cannot. */
  readonly lacksNode?: string;
  /** What a reader of scores from it must know. */
  readonly caveat: string;
  /** The server of its own that has died, if one has. */
  breakdown?(): Promise<string | undefined>;
  close(): Promise<void>;
}

export interface ClusterRequest {
  /** The same for every try of one attempt, and for no other attempt. */
  attempt: string;
  /** Counts from 1. */
  try: number;
  task: string;
  /** Whether pods must run. Where that is not known, a node is taken if there is one. */
  node: boolean | undefined;
  /** A private folder with a short path, which the caller removes. */
  dir: string;
  /** What the setting's paths are relative to. */
  folder: string;
  env: Env;
  signal: AbortSignal;
}
