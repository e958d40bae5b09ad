import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../domain/env.js';
import { Blobs } from './store/blobs.js';
import { openStore } from './store/open-store.js';
import { Runs } from './store/runs.js';
import type { Store } from './store/store.js';

/** What one process works with, chosen by its environment. */
export interface Services {
  readonly env: Env;
  /** `RETRIAL_HOME`. */
  readonly home: string;
  /** This machine's copies of what the store holds. Safe to delete between commands. */
  readonly cacheDir: string;
  readonly store: Store;
  readonly blobs: Blobs;
  readonly runs: Runs;
}

/** Where downloaded programs and models live, shared by all of a user's projects. */
export function userCacheDir(env: Env): string {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'retrial');
}

function homeOf(env: Env): string {
  return resolve(env.RETRIAL_HOME || '.retrial');
}

export async function openServices(env: Env = process.env): Promise<Services> {
  return servicesOn(await openStore(env.RETRIAL_STORE || join(homeOf(env), 'store'), env), env);
}

export function servicesOn(store: Store, env: Env): Services {
  const home = homeOf(env);
  const cacheDir = join(home, 'cache');
  const blobs = new Blobs(store, cacheDir);
  return { env, home, cacheDir, store, blobs, runs: new Runs(store, blobs) };
}
