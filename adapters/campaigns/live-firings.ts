import { WorkflowNotFoundError } from '@temporalio/client';
import pMap from 'p-map';
import type { Firing } from '../../domain/campaigns/firing.js';
import type { Temporal } from '../temporal/connection.js';
import { RunWorkflow, steeringIn } from '../temporal/run-workflow.js';
import type { CampaignStore } from './campaign-store.js';

/** The latest firings, oldest first. A workflow that is terminated, fails or is lost cannot record its own end. */
export async function liveFirings(
  campaigns: CampaignStore,
  temporal: Temporal,
  id: string,
  limit: number,
): Promise<Firing[]> {
  const settle = async (firing: Firing): Promise<Firing> => {
    if (firing.state !== 'running' || !firing.workflowId) return firing;
    const status = await statusOf(temporal, firing.workflowId);
    if (status === 'RUNNING') {
      const pause = steeringIn(await new RunWorkflow(temporal, firing.runId).describe())?.pause;
      return pause ? { ...firing, paused: true, reason: pause.reason } : firing;
    }
    // It may have ended in good order since the store was read.
    const latest = (await campaigns.firing(id, firing.runId)) ?? firing;
    if (latest.state !== 'running') return latest;
    return status === 'TERMINATED'
      ? { ...latest, state: 'cancelled', reason: 'Its workflow was terminated' }
      : { ...latest, state: 'failed', reason: 'Its workflow failed or was lost before the comparison' };
  };
  return pMap(await campaigns.firings(id, limit), settle, { concurrency: 8 });
}

async function statusOf({ client }: Temporal, workflowId: string): Promise<string | undefined> {
  try {
    return (await client.workflow.getHandle(workflowId).describe()).status.name;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
