import { join } from 'node:path';
import { readTrace } from '../../adapters/store/journal.js';
import { keys } from '../../adapters/store/keys.js';
import { openStore } from '../../adapters/store/open-store.js';

/**
 * Leaves what a worker does when it thaws after another has finished its step: a second bill for the same call. It goes
 * in the first journal under `root` that has a call.
 */
export async function leaveLateBill({ env }, root, { runId, variant, by }) {
  const journals = await openStore(join(env.RETRIAL_HOME, 'store', root), env);
  for (const id of await journals.folders(`runs/${runId}/attempts/`)) {
    const ref = { runId, case: id, variant, attempt: 1 };
    const call = (await readTrace(journals, ref)).find(({ tokens }) => tokens);
    if (!call) continue;
    const late = { ...call, type: 'late_call', by, at: new Date().toISOString() };
    await journals.put(keys.mark(ref, 'late'), JSON.stringify({ format: 1, case: id, variant, attempt: 1 }));
    return journals.put(keys.lateEvent(ref, 'thawed'), JSON.stringify(late));
  }
  throw new Error(`No journal under ${root} has a call`);
}
