import pMap from 'p-map';
import { turns } from './unruly-model.js';

const wholeTrace = 'prompt prompt model_call tool_result model_call tool_result model_call finished';

/** A call that a stopping worker gave up is in the trace only for the bill. */
const answered = (trace) => trace.filter(({ unanswered }) => !unanswered);

/** Holds what the store has against what the model saw. */
export async function audit({ runs }, ids, calls, struck) {
  const results = await runs.results('storm');
  const traces = await pMap(ids, (id) => runs.trace({ runId: 'storm', case: id, variant: 'v', attempt: 1 }), {
    concurrency: 8,
  });
  const serialsOf = (trace) =>
    answered(trace)
      .filter(({ type }) => type === 'model_call')
      .map(({ text }) => Number(text));
  const kept = new Map(ids.map((id, at) => [id, serialsOf(traces[at])]));
  const unused = calls
    .map((call, at) => ({ ...call, serial: at + 1, kept: kept.get(call.id)[call.turn] }))
    .filter((call) => call.serial !== call.kept);

  /** Its reply was never stored, and a fault came between it and the call that replaced it. */
  const wasInFlight = (call) =>
    call.serial < call.kept &&
    struck.some(({ from, to }) => to >= call.at && from <= calls[call.kept - 1].at);
  return {
    outcomes: Object.fromEntries(results.map((result) => [result.case, result.outcome])),
    errors: results.filter(({ outcome }) => outcome === 'error').map(({ reason }) => reason),
    brokenTraces: ids.filter((_, at) => !isWhole(traces[at])),
    tries: results.reduce((sum, { tries }) => sum + tries, 0),
    callsNeeded: ids.length * turns,
    callsRepeated: unused.length,
    repeatedThoughNotInFlight: unused.filter((call) => !call.byFrozen && !wasInFlight(call)),
  };
}

function isWhole(trace) {
  const steps = answered(trace)
    .filter(({ type }) => wholeTrace.includes(type))
    .map(({ type }) => type);
  const gapless = trace.filter(({ type }) => type !== 'late_call').every(({ seq }, at) => seq === at);
  return gapless && steps.join(' ') === wholeTrace;
}
