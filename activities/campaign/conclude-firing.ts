import type { Services } from '../../adapters/services.js';
import { assess, noticesOf } from '../../domain/campaigns/assess.js';
import type { CutShort, FiringRef, Notice } from '../../domain/campaigns/contract.js';
import type { Selection } from '../../domain/report/selection.js';
import type { ActivityContext } from '../context.js';
import { openFiring } from './open-firing.js';

/** Compares the firing's run with its baseline, adds it to the trend, and returns what people must be told. */
export async function concludeFiring(
  { services }: ActivityContext,
  ref: FiringRef,
  cutShort?: CutShort,
): Promise<Notice[]> {
  const { campaigns, campaign, update } = await openFiring(services, ref);
  const current = await read(services, ref.runId);
  const ending = current && (await services.runs.ending(ref.runId));
  if (!current) return noticesOf(await update({ ...cutShort }));

  const baseline = await read(
    services,
    current.run.untilDecided?.baselineRun ??
      campaign.baseline ??
      (await campaigns.previousFinished(campaign.id, ref))?.runId,
  );
  const assessment = assess(current, ending ?? { state: 'stopped' }, baseline, campaign.gate);
  const unguarded = campaign.baseline &&
    !baseline && {
      state: 'failed' as const,
      reason: `Its baseline, the run ${campaign.baseline}, is no longer in the store`,
    };
  // A run that finished just as it was being cut short still counts.
  return noticesOf(await update({ ...assessment, ...(ending?.state === 'finished' ? unguarded : cutShort) }));
}

async function read({ runs }: Services, runId: string | undefined): Promise<Selection | undefined> {
  const run = runId === undefined ? undefined : await runs.find(runId);
  return run && { run, ...(await runs.ledger(run.id)) };
}
