import type { Command } from 'commander';
import { renderExplanation } from '../../render/index.js';
import type { ExplainOptions } from '../../sdk/explain.js';
import { collect, positiveInt, positiveNumber } from '../options.js';
import { print, printJson, say } from '../output.js';

type Flags = ExplainOptions & { variant?: string[]; remedy?: string[]; dryRun?: boolean; json?: boolean };

export function register(program: Command): void {
  program
    .command('explain')
    .description("Measure what would fix a run's failures, and at which step each went wrong")
    .argument('<run>')
    .option('--variant <id>', "only this variant's failures (repeatable)", collect)
    .option('--remedy <id>', 'only this remedy, such as files or budget (repeatable)', collect)
    .option('--model <provider/name>', "also try this stronger model, or a name from the suite's models")
    .option(
      '--attempts <n>',
      'for each remedy at each case. 2 to 5 by default, fewer with more cases',
      positiveInt,
    )
    .option('--no-steps', 'try the remedies only')
    .option('--max-usd <dollars>', 'spend no more than this, and report what is known', positiveNumber)
    .option('--id <run>', 'name the run that holds its attempts')
    .option('--concurrency <n>', 'attempts at once', positiveInt)
    .option('--dry-run', 'estimate attempts and cost, and start nothing')
    .option('--json', 'print JSON')
    .action(async (runId: string, { variant, remedy, ...flags }: Flags) => {
      const { NothingToExplain } = await import('../../sdk/explain.js');
      await (flags.dryRun ? forecast : measure)(runId, {
        ...flags,
        variants: variant,
        remedies: remedy,
      }).catch((error: unknown) => {
        // A job that explains every run should not fail on a run that went well.
        if (!(error instanceof NothingToExplain)) throw error;
        if (flags.json) printJson({ parent: runId, variants: [], steps: [] });
        else print(error.message);
      });
    });
}

async function forecast(runId: string, flags: Flags): Promise<void> {
  const estimate = await (await import('../../sdk/explain.js')).estimateExplanation(runId, flags);
  if (flags.json) return printJson(estimate);
  const { explainForecastBlocks } = await import('../../../domain/explain/blocks.js');
  print((await import('../../render/terminal.js')).terminalText(explainForecastBlocks(estimate)));
}

async function measure(runId: string, flags: Flags): Promise<void> {
  const [{ explain }, { watching }] = await Promise.all([
    import('../../sdk/explain.js'),
    import('../watch.js'),
  ]);
  const explanation = await watching((options) => explain(runId, { ...flags, ...options }));
  print(await renderExplanation(explanation, flags.json ? 'json' : 'terminal'));
  const { state, errors } = explanation;
  if (state === 'capped') say('To go on, run this again with a higher --max-usd. Nothing is paid for twice.');
  if (state !== 'unfinished' && errors === 0) return;
  say('To go on, and to try its errors again, run this again. Nothing is paid for twice.');
  process.exitCode = 1;
}
