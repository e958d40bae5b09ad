import pMap from 'p-map';

const wholeTrace = (turns) =>
  `prompt prompt ${'model_call tool_result '.repeat(turns - 1)}model_call finished`;

/** A call that was cut, or that a stopping worker gave up, is in the trace only for the bill. */
const answered = (trace) => trace.filter(({ interrupted }) => !interrupted);

/** Holds what the store has against what the model saw. */
export async function audit({ runs }, ids, calls, struck, turns) {
  const { results } = await runs.ledger('storm');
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
  // Each answered call bills 100 tokens of input. One that was cut or given up is reported as an estimate.
  const events = traces.flat();
  const inputOf = (some) => some.reduce((sum, { tokens }) => sum + (tokens?.input ?? 0), 0);
  const estimated = inputOf(events.filter((event) => event.estimated));
  const late = events.filter((event) => event.type === 'late_call' && !event.estimated).length;
  const reported = results.reduce((sum, { agent }) => sum + agent.input, 0) - estimated;
  return {
    /** What the provider billed, less the calls that were lost in flight, less what is reported. */
    tokensUnaccountedFor: 100 * (calls.length - (unused.length - late)) - reported,
    outcomes: Object.fromEntries(results.map((result) => [result.case, result.outcome])),
    errors: results.filter(({ outcome }) => outcome === 'error').map(({ reason }) => reason),
    brokenTraces: ids.filter((_, at) => !isWhole(traces[at], wholeTrace(turns))),
    tries: results.reduce((sum, { tries }) => sum + tries, 0),
    callsNeeded: ids.length * turns,
    callsRepeated: unused.length,
    repeatedThoughNotInFlight: unused.filter((call) => !call.byFrozen && !wasInFlight(call)),
  };
}

function isWhole(trace, whole) {
  const steps = answered(trace)
    .filter(({ type }) => whole.includes(type))
    .map(({ type }) => type);
  const gapless = trace.filter(({ type }) => type !== 'late_call').every(({ seq }, at) => seq === at);
  return gapless && steps.join(' ') === whole;
}
