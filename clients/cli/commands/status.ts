import type { Command } from 'commander';
import type { RunStatus } from '../../../domain/runs/status.js';
import { positiveInt } from '../options.js';
import { print, printJson, say } from '../output.js';

interface Flags {
  json?: boolean;
  limit?: number;
}

export function register(program: Command): void {
  program
    .command('status')
    .description('Show where a run stands, what it waits for and why')
    .argument('<run>')
    .option('--json', 'print JSON')
    .action(async (runId: string, flags: Flags) => {
      await show(await (await import('../../sdk/status.js')).status(runId), flags);
    });

  program
    .command('cancel')
    .description('End a run and all that it has under way. Finished attempts stay')
    .argument('<run>')
    .option('--json', 'print JSON')
    .action(async (runId: string, flags: Flags) => {
      await show(await (await import('../../sdk/cancel.js')).cancel(runId), flags);
    });

  program
    .command('list')
    .description('List runs, newest first')
    .option('--limit <n>', 'how many', positiveInt, 50)
    .option('--json', 'print JSON')
    .action(async ({ limit, json }: Flags) => {
      const runs = await (await import('../../sdk/list.js')).list({ limit, onDamaged: say });
      if (json) printJson(runs);
      else print((await import('../../render/status.js')).listText(runs));
    });
}

async function show(status: RunStatus, { json }: Flags): Promise<void> {
  if (json) printJson(status);
  else print((await import('../../render/status.js')).statusText(status));
}
