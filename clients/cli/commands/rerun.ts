import type { Command } from 'commander';
import type { Services } from '../../../adapters/services.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import type { ChildOptions } from '../../sdk/child-run.js';
import type { RegradeOptions } from '../../sdk/regrade.js';
import type { RerunOptions } from '../../sdk/rerun.js';
import { collect, positiveInt, positiveNumber } from '../options.js';
import { say } from '../output.js';

interface Flags {
  json?: boolean;
  detach?: boolean;
  dryRun?: boolean;
}

type Prepare<Options> = (services: Services, parentId: string, options: Options) => Promise<RunRecord>;

export function register(program: Command): void {
  const rerun = program
    .command('rerun')
    .description(
      'Make a new run that keeps what it can of an earlier one. By default: its errors, and what changed',
    )
    .option('--errors', 'the attempts that ended in error or were never made')
    .option('--changed', "what the suite's files have changed since")
    .option('--failures', 'one more attempt for each failure, outside the rates')
    .option('--attempts <n>', 'raise the attempts per case and variant to this', positiveInt)
    .option('--select <regex>', 'only the cases whose id matches. Alone, it makes them afresh')
    .option('--variant <id>', 'only this variant (repeatable). Alone, it makes it afresh', collect);
  withSharedOptions(rerun).action(
    async (parentId: string, { variant, ...flags }: RerunOptions & Flags & { variant?: string[] }) =>
      start((await import('../../sdk/rerun.js')).prepareRerun, parentId, { ...flags, variants: variant }),
  );

  const regrade = program
    .command('regrade')
    .description("Make a new run that grades an earlier one's work by the suite's present judge and answers")
    .option('--judge <model>', "a name from the suite's models, or PROVIDER/NAME (repeatable)", collect);
  withSharedOptions(regrade).action(async (parentId: string, flags: RegradeOptions & Flags) =>
    start((await import('../../sdk/regrade.js')).prepareRegrade, parentId, flags),
  );
}

function withSharedOptions(command: Command): Command {
  return command
    .argument('<run>')
    .option('--suite <file>', 'in place of the file that the run was read from')
    .option('--id <run>', 'name the new run')
    .option('--concurrency <n>', 'attempts at once', positiveInt)
    .option('--max-usd <dollars>', 'pause once this much is spent', positiveNumber)
    .option('--dry-run', 'estimate attempts, time and cost, and start nothing')
    .option('--detach', "leave the run to workers, and print the run's id")
    .option('--json', 'print JSON');
}

async function start<Options extends ChildOptions & Flags>(
  prepare: Prepare<Options>,
  parentId: string,
  flags: Options,
): Promise<void> {
  const { openServices } = await import('../../../adapters/services.js');
  const { oneLine } = await import('../../../domain/report/text.js');
  const { reportForecast, startChild } = await import('../run-and-report.js');
  const services = await openServices();
  const record = await prepare(services, parentId, {
    ...flags,
    progress: (text: string) => say(oneLine(text)),
  });
  if (flags.dryRun) {
    return reportForecast(
      await (await import('../../sdk/estimate.js')).estimateRecord(services, record),
      flags.json,
    );
  }
  await startChild(services, record, flags);
}
