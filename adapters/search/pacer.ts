import { setImmediate } from 'node:timers/promises';

const longestTurnMs = 30;

/** Await the result in every round of a long loop, so that heartbeats go out and a cancellation is heard. */
export function pacer(signal?: AbortSignal): () => Promise<void> | undefined {
  let resumed = performance.now();
  return () => {
    signal?.throwIfAborted();
    if (performance.now() - resumed < longestTurnMs) return undefined;
    return setImmediate().then(() => {
      resumed = performance.now();
    });
  };
}
