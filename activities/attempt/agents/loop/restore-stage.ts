import { Fault } from '../../../../domain/orchestration/faults.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { eventsOf, survivingEvents } from '../../../../domain/trace/events.js';
import { runTool } from '../../call-tool.js';
import type { AgentContext } from '../agent.js';

/** How much longer than the first time a call may take, on a slower or busier worker. */
const patience = { times: 10, plusMs: 5 * 60_000 };

/** Brings a fresh stage to where the last try left its own, calling no model. */
export async function restoreStage(context: AgentContext): Promise<void> {
  const { journal, stage, meter, signal, progress, checkDisk } = context;
  for (const { callId, name, input, ms, clockMs } of eventsOf(
    survivingEvents(journal.events),
    'tool_result',
  )) {
    if (!stage.tools.some((tool) => tool.name === name && tool.changesState)) continue;
    progress('replaying its journal');
    // A call that the time budget cut short may never end by itself.
    const wasCut = clockMs >= toMs(meter.budget.time);
    const overdue = AbortSignal.timeout(wasCut ? ms : ms * patience.times + patience.plusMs);
    await runTool(stage.tools, { id: callId, name, input }, AbortSignal.any([signal, overdue])).catch(
      (error: unknown) => {
        if (!overdue.aborted) throw error;
      },
    );
    signal.throwIfAborted();
    await checkDisk();
    if (overdue.aborted && !wasCut) {
      throw new Fault(
        'infrastructure',
        `A ${name} call that once took ${ms} ms did not end when it was replayed`,
      );
    }
  }
  progress(undefined);
}
