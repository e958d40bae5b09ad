/** What the worker, the manifest and the helper agree on. */

/** The pod's one volume, as the relay container sees it. The sandbox's container is shown only parts of it. */
export const volume = '/retrial';

export const folders = {
  workspace: `${volume}/workspace`,
  home: `${volume}/home`,
  tmp: `${volume}/tmp`,
  own: `${volume}/own`,
  jobs: `${volume}/own/jobs`,
  /** A second copy of what the workspace started as, to tell changes by. */
  base: `${volume}/base`,
} as const;

/** The helper writes `renewed` when the worker says that it lives, and `over` when its connection to the worker ends. */
export const lease = {
  renewed: `${volume}/renewed`,
  over: `${volume}/over`,
  renewMs: 5000,
  seconds: 60,
} as const;

export const workdir = '/workspace';

/** HTTP/2's own is 64 KB, which would move that much for each round trip to the cluster. */
export const windowBytes = 8 * 2 ** 20;
