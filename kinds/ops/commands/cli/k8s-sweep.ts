import type { Command } from 'commander';
import { group } from '../../../../clients/cli/options.js';
import { print, say } from '../../../../clients/cli/output.js';

export function register(program: Command): void {
  group(program, 'k8s')
    .command('sweep')
    .description('Remove the clusters that dead workers on this machine left')
    .action(async () => {
      const swept = await (await import('../sweep.js')).k8sSweep();
      if (swept.length === 0) say('No cluster was left.');
      for (const { name, error } of swept) {
        if (error === undefined) print(`Removed ${name}`);
        else say(`Could not remove ${name}: ${error}`);
      }
      if (swept.some(({ error }) => error !== undefined)) process.exitCode = 1;
    });
}
