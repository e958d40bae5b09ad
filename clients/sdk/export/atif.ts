import pMap from 'p-map';
import { storeConcurrency } from '../../../adapters/store/records.js';
import { agentName, agentOf } from '../../../domain/agents/agents.js';
import { type TrajectoryAgent, trajectoryOf } from '../../../domain/gateway/atif.js';
import { attemptName } from '../../../domain/orchestration/attempt-ref.js';
import { listOf, plural } from '../../../domain/report/text.js';
import { variantNamed } from '../../../domain/runs/lookup.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import { modelNamesOf } from '../../../domain/suite/variant-models.js';
import { eventsOf, type TraceEvent } from '../../../domain/trace/events.js';
import { jsonLines } from '../../render/json.js';
import type { Exported, ExportSource } from './exporter.js';

/** One trajectory a line, so the export of one attempt is a trajectory file as it stands. */
export async function atifTrajectories({ services, run, results }: ExportSource): Promise<Exported> {
  const trajectories = await pMap(
    results,
    async (result) => {
      const ref = { runId: run.id, case: result.case, variant: result.variant, attempt: result.attempt };
      const trace = await services.runs.trace(ref);
      return trajectoryOf(ref, trajectoryAgentOf(run, result.variant, trace), trace, result);
    },
    { concurrency: storeConcurrency },
  );
  const lacking = results.filter((_, at) => !trajectories[at]).map(attemptName);
  const warning = `No trajectory for ${plural(lacking.length, 'attempt')} where the agent never started`;
  return {
    text: jsonLines(trajectories.filter((trajectory) => trajectory !== undefined)),
    warnings: lacking.length > 0 ? [`${warning}: ${listOf(lacking, 5)}.`] : [],
  };
}

function trajectoryAgentOf(run: RunRecord, variantId: string, trace: TraceEvent[]): TrajectoryAgent {
  const variant = variantNamed(run.suite, variantId);
  const name = agentName(variant.agent);
  const printed = eventsOf(trace, 'output').findLast(({ source }) => source === 'agent version')?.text;
  return {
    name,
    version: printed ?? 'unknown',
    model: run.suite.models[modelNamesOf(variant)[0] ?? '']?.model,
    observed: agentOf(variant).runs !== 'remote',
  };
}
