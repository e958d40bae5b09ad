import { setTimeout as sleep } from 'node:timers/promises';
import { caseOf, shell } from '../pipeline/scene.js';
import { scriptedModel } from '../support/scripted-model.js';

export const shouldPass = (id) => Number(id.slice(1)) % 3 !== 0;

const mishaps = [{ status: 429, headers: { 'retry-after': '0.2' } }, { status: 500 }, { cut: true }];

/**
 * Fixes two cases in three, by two edits that each need the one before, or with one turn just answers. Each reply's text is its serial number.
 * It answers only `allowed` calls, so that a run cannot outpace the faults that are meant for it.
 */
export async function unrulyModel(random, mishapRate, turns) {
  const state = { allowed: Number.POSITIVE_INFINITY, frozen: new Set(), calls: [], mishaps: 0, peak: 0 };
  const inFlight = new Set();
  const server = await scriptedModel(async (request) => {
    if (random() < mishapRate) return mishaps[state.mishaps++ % mishaps.length];
    const id = caseOf(request);
    const key = request.headers.authorization.replace('Bearer ', '');
    const call = { id, turn: request.turn, key, at: Date.now(), byFrozen: state.frozen.has(key) };
    const serial = state.calls.push(call);
    inFlight.add(call);
    const live = [...inFlight].filter((each) => !state.frozen.has(each.key) && !each.abandoned);
    state.peak = Math.max(state.peak, live.length);
    do await sleep(50 + random() * 100);
    while (serial > state.allowed);
    inFlight.delete(call);
    const steps = [
      shell('printf ri > answer.txt'),
      shell(`echo ${shouldPass(id) ? 'ght' : 'sky'} >> answer.txt`),
      {},
    ];
    return { ...steps.slice(-turns)[request.turn], text: String(serial) };
  });
  return Object.assign(state, {
    server,
    /** A killed or frozen worker waits for no reply. */
    abandon(key) {
      for (const call of inFlight) if (call.key === key) call.abandoned = true;
    },
  });
}
