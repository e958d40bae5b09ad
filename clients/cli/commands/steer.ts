import type { Command } from 'commander';
import type { Steering } from '../../../domain/orchestration/contract.js';
import { InputError } from '../../../domain/problems.js';
import { positiveInt, positiveNumber } from '../options.js';
import { print, printJson } from '../output.js';

type Flags = Steering & { json?: boolean };

export function register(program: Command): void {
  const command = (name: string, description: string) =>
    program.command(name).description(description).argument('<run>').option('--json', 'print JSON');
  const withLimits = (base: Command) =>
    base
      .option('--concurrency <n>', 'attempts at once', positiveInt)
      .option('--max-usd <dollars>', 'a new cap on what the whole run spends', positiveNumber);

  command('pause', 'Start no more attempts of a live run. Those under way finish').action(
    (runId: string, flags: Flags) => apply(runId, { ...flags, paused: true }),
  );
  withLimits(command('continue', 'Let a paused run go on')).action((runId: string, flags: Flags) =>
    apply(runId, { ...flags, paused: false }),
  );
  withLimits(command('steer', "Change a live run's concurrency or cap")).action(
    (runId: string, flags: Flags) => {
      if (!flags.concurrency && !flags.maxUsd) throw new InputError('Give --concurrency, --max-usd or both.');
      return apply(runId, flags);
    },
  );
}

async function apply(runId: string, { json, ...steering }: Flags): Promise<void> {
  const status = await (await import('../../sdk/steer.js')).steer(runId, steering);
  if (json) printJson(status);
  else print((await import('../../render/status.js')).statusText(status));
}
