import { packageFile } from '../../adapters/programs/dist.js';
import type { Explanation } from '../../domain/explain/explanation.js';
import type { Report } from '../../domain/report/report.js';
import { explain } from './explain.js';
import { type RunOptions, run } from './run.js';

export type DemoOptions = Pick<RunOptions, 'model' | 'onProgress' | 'signal' | 'env'>;

/**
 * The report on the bundled bugs, with that on the bundled triage cards attached. With no model it also has one
 * cause of the cards' failures, measured.
 */
export type DemoReport = Report & { triage: Report; explanation?: Explanation };

/** Runs the bundled suites: with model-free baselines, or with `model` (PROVIDER/NAME). */
export async function demo({ model, ...options }: DemoOptions = {}): Promise<DemoReport> {
  const file = model === undefined ? 'suite.yaml' : 'model.yaml';
  const start = (folder: string) => run(packageFile(`cases/${folder}/${file}`), { ...options, model });
  const explained = async (triage: Report) => {
    // A model's suite measures past threads itself, and nothing more should be spent unasked.
    if (model !== undefined || !triage.variants.some(({ passes, scored }) => passes < scored))
      return { triage };
    // The baseline does the same every time, so one attempt a side tells all.
    return {
      triage,
      explanation: await explain(triage.runId, { ...options, remedies: ['threads'], attempts: 1 }),
    };
  };
  const runs = [start('bugs'), start('marketplace').then(explained)] as const;
  // Neither is left running when the other fails.
  await Promise.allSettled(runs);
  const [bugs, cards] = await Promise.all(runs);
  return { ...bugs, ...cards };
}
