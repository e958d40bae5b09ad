import { type Command, Option } from 'commander';
import type { WorkOptions } from '../../sdk/work.js';
import { positiveInt } from '../options.js';
import { say } from '../output.js';

export function register(program: Command): void {
  program
    .command('worker')
    .description('Work on detached runs until stopped')
    .option('--slots <n>', 'how many steps it runs at once, on each queue', positiveInt, 32)
    .addOption(new Option('--only <queue>', 'serve one of the two queues').choices(['main', 'sandbox']))
    .addOption(
      new Option('--until-idle [time]', 'exit once there has been no work for this long').preset('10s'),
    )
    .action(async (options: Pick<WorkOptions, 'slots' | 'only' | 'untilIdle'>) => {
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      stop.signal.addEventListener('abort', () => say('Handing over. A second signal ends it at once'));
      const { work } = await import('../../sdk/work.js');
      await work({
        ...options,
        signal: stop.signal,
        onReady: (queues) => say(`Serving ${queues.join(' and ')}`),
      });
    });
}
