import { onTestFinished } from 'vitest';

/** Closes it when the test ends. */
export async function using(opening) {
  const opened = await opening;
  onTestFinished(() => opened.close(), 60_000);
  return opened;
}
