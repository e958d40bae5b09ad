import { setTimeout as sleep } from 'node:timers/promises';
import {
  ScheduleAlreadyRunning,
  type ScheduleDescription,
  type ScheduleHandle,
  ScheduleNotFoundError,
} from '@temporalio/client';
import type { CampaignRecord } from '../../domain/campaigns/campaign.js';
import { type CampaignInput, scheduleIdOf } from '../../domain/campaigns/contract.js';
import { temporalCronLines } from '../../domain/campaigns/cron.js';
import type { CampaignStatus } from '../../domain/campaigns/status.js';
import { InputError } from '../../domain/problems.js';
import type { Temporal } from '../temporal/connection.js';
import { ensureSearchAttributes } from '../temporal/search-attributes.js';

const overlapPolicies = {
  skip: 'SKIP',
  buffer: 'BUFFER_ONE',
  cancel: 'CANCEL_OTHER',
  allow: 'ALLOW_ALL',
} as const;

/** Temporal's default is a year, after which a server that was down for a week would pay for the whole week. */
const catchupWindow = '1 hour';

const triggerLooks = { everyMs: 100, most: 30 };

/** One campaign's schedule in Temporal. */
export class CampaignSchedule {
  readonly #handle: ScheduleHandle;

  constructor(
    private readonly temporal: Temporal,
    private readonly campaign: CampaignRecord,
  ) {
    this.#handle = temporal.client.schedule.getHandle(scheduleIdOf(campaign.id));
  }

  get uiUrl(): string | undefined {
    const { uiUrl, namespace } = this.temporal;
    const path = ['namespaces', namespace, 'schedules', this.#handle.scheduleId].map(encodeURIComponent);
    return uiUrl && [uiUrl, ...path].join('/');
  }

  /** Does nothing where it exists. A cron line that Temporal refuses, or that never comes round, is an InputError. */
  async create(input: CampaignInput): Promise<void> {
    const { id, cron, timeZone, overlap } = this.campaign;
    const { scheduleId } = this.#handle;
    await ensureSearchAttributes(this.temporal);
    try {
      await this.temporal.client.schedule.create({
        scheduleId,
        spec: { cronExpressions: temporalCronLines(cron), timezone: timeZone },
        policies: { overlap: overlapPolicies[overlap], catchupWindow },
        action: {
          type: 'startWorkflow',
          workflowType: 'campaign',
          workflowId: scheduleId,
          taskQueue: input.routing.main,
          args: [input],
          staticSummary: `A firing of the campaign ${id}`,
        },
      });
    } catch (error) {
      if (error instanceof ScheduleAlreadyRunning) return;
      // The SDK reports a schedule that the server refuses as a TypeError.
      if (error instanceof TypeError) throw badCron(cron, error.message);
      throw error;
    }
    if ((await this.describe())?.info.nextActionTimes.length) return;
    await this.delete();
    throw badCron(cron, 'there is no such date');
  }

  /** Undefined where Temporal has none, as after its database was lost. */
  describe(): Promise<ScheduleDescription | undefined> {
    return this.#handle.describe().catch(unlessGone);
  }

  setPaused(paused: boolean): Promise<void> {
    return paused
      ? this.#handle.pause('Paused by an operator')
      : this.#handle.unpause('Resumed by an operator');
  }

  /**
   * Calls the service directly, because the SDK's `trigger` makes up a new request id each time, and Temporal
   * drops a repeated trigger only if its id is the same.
   */
  async trigger(requestId: string): Promise<CampaignStatus['trigger']> {
    const { client, namespace } = this.temporal;
    const before = (await this.#handle.describe()).info;
    // With no policy of its own, a trigger follows the schedule's.
    await client.workflowService.patchSchedule({
      namespace,
      scheduleId: this.#handle.scheduleId,
      requestId,
      patch: { triggerImmediately: {} },
    });
    // Temporal acts on it later, and only its counts say how. It drops a repeat with no trace.
    for (let look = 0; look < triggerLooks.most; look++) {
      const { info } = await this.#handle.describe();
      if (info.numActionsSkippedOverlap > before.numActionsSkippedOverlap) return 'skipped';
      if (info.numActionsTaken > before.numActionsTaken) return 'started';
      if (info.runningActions.length > 0 && ['buffer', 'cancel'].includes(this.campaign.overlap))
        return 'queued';
      await sleep(triggerLooks.everyMs);
    }
    return undefined;
  }

  async delete(): Promise<void> {
    await this.#handle.delete().catch(unlessGone);
  }
}

function badCron(cron: string, why: string): InputError {
  return new InputError([{ field: 'cron', message: `"${cron}" cannot be scheduled: ${why}` }]);
}

function unlessGone(error: unknown): undefined {
  if (error instanceof ScheduleNotFoundError) return undefined;
  throw error;
}
