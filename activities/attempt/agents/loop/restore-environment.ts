import { Fault } from '../../../../domain/orchestration/faults.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { type EventOf, eventsOf, stepEvents } from '../../../../domain/trace/events.js';
import { gistOf } from '../../../../domain/trace/gist.js';
import { Redactor } from '../../../../domain/trace/redactor.js';
import { runTool } from '../../call-tool.js';
import type { ToolOutput } from '../../tool.js';
import type { AgentContext } from '../agent.js';

/** How much longer than the first time a call may take, on a slower or busier worker. */
const allowance = { times: 10, plusMs: 5 * 60_000 };
const stoppedByBudget = /^Stopped: the time budget is spent\.$|\[stopped\]$/;
const longestQuote = 2000;
const drifted =
  'After a crash, a replayed tool call gave another result, so the workspace may differ from the one that the agent had seen.';

/**
 * Brings a fresh environment to where the last try left its own, calling no model. After a crash, a call that now
 * ends otherwise is recorded and the paid work goes on. In a fork it is an error: the fork would measure another
 * attempt than the one that it names.
 */
export async function restoreEnvironment(context: AgentContext): Promise<void> {
  const { journal, environment, suite, services, progress } = context;
  const redactor = new Redactor(services.env, suite);
  let hasChanged = false;
  for (const first of eventsOf(stepEvents(journal.events), 'tool_result')) {
    const changesState = environment.tools.some((tool) => tool.name === first.name && tool.changesState);
    // Reading a file again changes nothing, but shows a command that silently wrote other content.
    if (!changesState && !(hasChanged && first.seen?.some(({ how }) => how === 'read'))) continue;
    hasChanged = true;
    progress('replaying its journal');
    const again = await replay(first, context);
    if (!again || first.replaced) continue;
    if (gistOf(first) === gistOf({ ...again, output: redactor.text(again.output) })) continue;
    const now = again.output.slice(0, longestQuote);
    await journal.append({
      type: 'note',
      text: `Replayed, the ${first.name} call of step ${first.seq} gave:\n${now}`,
    });
    if (first.kept) {
      const call = eventsOf(journal.events, 'model_call').filter(({ seq }) => seq < first.seq).length;
      throw new Fault(
        'permanent',
        `The replay does not reproduce the journal: the ${first.name} of model call ${call} now gives another result. Fork at ${call - 1} or earlier`,
      );
    }
    await journal.append({ type: 'note', text: drifted, caveat: true });
  }
  progress(undefined);
}

/** Undefined for a call that the time budget cut short, which has no result to compare. */
async function replay(
  { callId, name, input, output, ms, clockMs, kept }: EventOf<'tool_result'>,
  { environment, meter, signal, checkDisk }: AgentContext,
): Promise<ToolOutput | undefined> {
  // A command that was stopped by the budget, such as a server, may never end by itself.
  // A fork may have another budget than the one that stopped it, so there the output has to tell.
  const wasCut = kept ? stoppedByBudget.test(output) : clockMs >= toMs(meter.budget.time);
  const overdue = AbortSignal.timeout(wasCut ? ms : ms * allowance.times + allowance.plusMs);
  const result = await runTool(
    environment.tools,
    { id: callId, name, input },
    AbortSignal.any([signal, overdue]),
  ).catch((error: unknown) => {
    if (!overdue.aborted) throw error;
    return undefined;
  });
  signal.throwIfAborted();
  await checkDisk();
  if (wasCut) return undefined;
  if (overdue.aborted)
    throw new Fault(
      'infrastructure',
      `A ${name} call that once took ${ms} ms did not end when it was replayed`,
    );
  return result;
}
