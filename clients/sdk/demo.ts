import { packageFile } from '../../adapters/programs/dist.js';
import type { Report } from '../../domain/report/report.js';
import { type RunOptions, run } from './run.js';

export type DemoOptions = Pick<RunOptions, 'model' | 'onProgress' | 'signal' | 'env'>;

/** The report on the bundled bugs, with that on the bundled triage cards attached. */
export type DemoReport = Report & { triage: Report };

/** Runs the bundled suites: with model-free baselines, or with `model` (PROVIDER/NAME). */
export async function demo(options: DemoOptions = {}): Promise<DemoReport> {
  const file = options.model === undefined ? 'suite.yaml' : 'model.yaml';
  const start = (folder: string) => run(packageFile(`cases/${folder}/${file}`), options);
  const runs = [start('bugs'), start('marketplace')] as const;
  // Neither is left running when the other fails.
  await Promise.allSettled(runs);
  const [bugs, triage] = await Promise.all(runs);
  return { ...bugs, triage };
}
