import type { Command } from 'commander';
import { positiveInt, positiveNumber } from '../options.js';
import { say } from '../output.js';

interface Flags {
  json?: boolean;
  concurrency?: number;
  maxUsd?: number;
  detach?: boolean;
}

export function register(program: Command): void {
  program
    .command('resume')
    .description('Finish an interrupted run, and try its errors again')
    .argument('<run>')
    .option('--concurrency <n>', 'attempts at once', positiveInt)
    .option('--max-usd <dollars>', 'a new cap on what the whole run spends', positiveNumber)
    .option('--detach', 'leave the run to workers')
    .option('--json', 'print JSON')
    .action(async (runId: string, { json, detach, ...flags }: Flags) => {
      const [{ resume, resubmit }, { reportDetached, runAndReport }] = await Promise.all([
        import('../../sdk/resume.js'),
        import('../run-and-report.js'),
      ]);
      say(
        `It goes on with the suite as it was frozen. To use later edits, then run: retrial rerun ${runId} --changed`,
      );
      if (!detach) return runAndReport((options) => resume(runId, { ...flags, ...options }), json);
      await resubmit(runId, flags);
      await reportDetached(runId, json);
    });
}
