import { join } from 'node:path';
import type { Command } from 'commander';
import { print, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('init')
    .description('Write a starter suite that runs with no key')
    .argument('[folder]', 'where to write it', '.')
    .action(async (folder: string) => {
      const { init } = await import('../../sdk/init.js');
      print((await init(folder)).join('\n'));
      say(`\nNext: retrial run ${join(folder, 'suite.yaml')}`);
    });
}
