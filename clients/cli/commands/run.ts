import type { Command } from 'commander';
import { type GateFlags, gateOptions, splitGateFlags } from '../gate-options.js';
import { positiveInt, positiveNumber } from '../options.js';

interface Flags extends GateFlags {
  id?: string;
  json?: boolean;
  select?: string;
  attempts?: number;
  model?: string;
  concurrency?: number;
  maxUsd?: number;
  detach?: boolean;
  dryRun?: boolean;
  untilDecided?: string;
}

export function register(program: Command): void {
  const command = program
    .command('run')
    .description('Run a suite and print its report')
    .argument('<suite>', 'a suite file, or a folder that holds suite.yaml')
    .option('--id <run>', 'name the run')
    .option('--select <regex>', 'only the cases whose id matches')
    .option('--attempts <n>', 'per case and variant', positiveInt)
    .option('--model <provider/name>', 'use this model in every variant that has one')
    .option('--concurrency <n>', 'attempts at once', positiveInt)
    .option('--max-usd <dollars>', 'pause once this much is spent', positiveNumber)
    .option(
      '--until-decided <baseline>',
      'stop once the gate against this variant, or RUN:VARIANT, is decided, and exit as it does',
    )
    .option('--dry-run', 'estimate attempts, time, cost and what the gate could decide, and start nothing')
    .option('--detach', "leave the run to workers, and print the run's id")
    .option('--json', 'print JSON')
    .action(async (suite: string, { json, detach, dryRun, ...given }: Flags) => {
      const { rules, rest } = splitGateFlags(given);
      const flags = { ...rest, gate: rules };
      const [{ run, submit }, { reportDetached, reportForecast, runAndReport }] = await Promise.all([
        import('../../sdk/run.js'),
        import('../run-and-report.js'),
      ]);
      if (dryRun)
        await reportForecast(await (await import('../../sdk/estimate.js')).estimate(suite, flags), json);
      else if (detach) await reportDetached(await submit(suite, flags), json);
      else await runAndReport((options) => run(suite, { ...flags, ...options }), json);
    });
  for (const option of gateOptions()) command.addOption(option);
}
