import type { Command } from 'commander';
import { positiveInt } from '../options.js';
import { say } from '../output.js';

export function register(program: Command): void {
  program
    .command('worker')
    .description('Work on detached runs until stopped')
    .option('--slots <n>', 'how many steps it runs at once, on each queue', positiveInt, 32)
    .action(async ({ slots }: { slots: number }) => {
      const { work } = await import('../../sdk/work.js');
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      await work({ slots, signal: stop.signal, onReady: (queues) => say(`Serving ${queues.join(' and ')}`) });
    });
}
