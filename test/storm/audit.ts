/** Holds what Retrial stored and reported against what the provider saw. A flaw is one line. */
import { priceOf } from '../../adapters/models/prices.js';
import { pricedModel, tokensOf } from './unruly-provider.js';
import { modelLimit } from './workloads.js';

const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);

/**
 * `events` are those of all the job's traces, and `reported` is its spend as the user is told it. A billed call may be
 * missing from that only if it was in flight: its worker was killed before it could store the reply, or had to give
 * the call up, which leaves an estimate in its place.
 */
export function auditSpend({ calls, mishaps, actedOn }, events, reported, { killedAt, freezes }) {
  const paid = events.filter(({ tokens, kept }) => tokens && !kept);
  const estimates = paid.filter(({ estimated }) => estimated);
  const exact = paid.filter(({ estimated }) => !estimated);
  const recorded = new Set(exact.map(({ tokens }) => tokens.output));
  const lost = calls.filter(({ serial }) => !recorded.has(serial));
  const wasKilled = ({ key, question }) =>
    calls.some((again) => again.question === question && again.at >= killedAt.get(key) && again.key !== key);
  const givenUp = lost.filter((call) => !wasKilled(call));
  // A kill shows only by the question being asked again, which it is not where a thawed worker was repeating another's
  // call. So the flaw gives the times, by which to tell that from a real loss.
  const historyOf = (call) =>
    JSON.stringify({
      serial: call.serial,
      killedAt: killedAt.get(call.key),
      askedBy: calls
        .filter(({ question }) => question === call.question)
        .map(({ question: _, ...rest }) => rest),
    });
  const cuts = mishaps.filter(({ cut }) => cut).length;
  const unanswered = estimates.filter((event) => event.unanswered).length;

  const received = calls.filter(({ serial }) => recorded.has(serial)).map(tokensOf);
  const bills = [...received.map((tokens) => ({ tokens, usd: priceOf(pricedModel, tokens) })), ...estimates];
  const due = {
    calls: bills.length,
    input: sum(bills, ({ tokens }) => tokens.input),
    output: sum(bills, ({ tokens }) => tokens.output),
    usd: sum(bills, ({ usd }) => usd),
  };
  const used = new Set(exact.filter(({ type }) => type !== 'late_call').map(({ tokens }) => tokens.output));
  const peak = peakOf(
    calls.filter((call) => call.model === 'main' && used.has(call.serial)),
    freezes,
  );
  const flaws = [
    ...Object.entries(reported)
      .filter(([name, amount]) => !(Math.abs(amount - due[name]) < 1e-7))
      .map(([name, amount]) => `It reports ${amount} ${name}, and ${due[name]} are due`),
    ...lost
      .filter(({ serial }) => actedOn.has(serial))
      .map(({ serial }) => `Call ${serial} was acted on, and is on no record`),
    givenUp.length > Math.max(unanswered, estimates.length - cuts) &&
      `Calls were lost with no kill, and ${unanswered} given up: ${givenUp.map(historyOf)}`,
    estimates.length - unanswered > cuts + lost.length && 'More replies are estimated than broke off',
    peak > modelLimit && `${peak} calls were made at once, under a limit of ${modelLimit}`,
  ];
  return {
    billed: calls.length,
    lost: lost.length,
    estimated: estimates.length,
    flaws: flaws.filter(Boolean),
  };
}

/** No limit can hold back a worker that was frozen, until it learns that its steps are another's. */
function peakOf(calls, freezes): number {
  const live = calls.filter(
    ({ key, at, answeredAt }) =>
      !freezes.some((each) => each.key === key && at <= each.to && answeredAt >= each.from),
  );
  return Math.max(
    0,
    ...live.map(({ at }) => live.filter((other) => other.at <= at && at < other.answeredAt).length),
  );
}

/** All of an attempt that faults must not change: its result, and each step that the agent or a judge took. */
export function essenceOf({ outcome, stop, extra, caveats, toolCalls }, trace) {
  const steps = trace
    .filter(({ type }) => ['prompt', 'model_call', 'tool_result', 'finished', 'judge_call'].includes(type))
    .filter(({ interrupted }) => !interrupted)
    .map(({ type, kept, output }) => [kept && 'kept', type, output].filter(Boolean).join(' '));
  return { outcome, stop, extra, caveats, toolCalls, steps };
}
