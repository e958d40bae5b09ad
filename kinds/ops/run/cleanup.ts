import { messageOf } from '../../../domain/problems.js';
import { isShared } from '../schema/settings.js';
import { describeFailure, execScript, journalOutput } from './scripts.js';
import type { Site } from './site.js';

const limitMs = 10 * 60_000;
/** After a cancel, somebody is waiting. A cluster of the try's own is about to go whole anyway. */
const hurriedMs = { shared: 60_000, own: 5000 };

/** Runs even when the try was interrupted. Its failure is a warning, and changes no result. */
export async function cleanUp(site: Site): Promise<void> {
  const { signal, setting, journal } = site;
  const limit = new AbortController();
  const stopIn = (ms: number): unknown => setTimeout(() => limit.abort(), ms).unref();
  const hurry = (): unknown => stopIn(hurriedMs[isShared(setting) ? 'shared' : 'own']);
  stopIn(limitMs);
  if (signal.aborted) hurry();
  else signal.addEventListener('abort', hurry);
  const warn = (text: string): Promise<unknown> => journal.append({ type: 'note', text: `Warning: ${text}` });
  try {
    const exit = await execScript(site, 'cleanup', limit.signal);
    if (!exit || signal.aborted) return;
    await journalOutput(site, 'cleanup', exit);
    if (exit.code !== 0) await warn(describeFailure('cleanup', exit));
  } catch (error) {
    await warn(`cleanup did not run: ${messageOf(error)}`).catch(() => undefined);
  }
}
