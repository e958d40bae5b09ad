import { join } from 'node:path';
import type { Command } from 'commander';
import type { InitOptions } from '../../sdk/init.js';
import { print, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('init')
    .description('Write a starter suite that runs with no key')
    .argument('[folder]', 'where to write it', '.')
    .option('--suite <name>', 'bugs (the default), questions or terminal')
    .action(async (folder: string, options: InitOptions) => {
      const { init } = await import('../../sdk/init.js');
      print((await init(folder, options)).join('\n'));
      say(`\nNext: retrial run ${join(folder, 'suite.yaml')}`);
    });
}
