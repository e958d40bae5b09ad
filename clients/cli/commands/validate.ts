import type { Command } from 'commander';
import { print, printJson } from '../output.js';

export function register(program: Command): void {
  program
    .command('validate')
    .description("Check that each case's reference passes and that doing nothing fails")
    .argument('<suite>')
    .option('--select <regex>', 'only the cases whose id matches')
    .option('--json', 'print JSON')
    .action(async (suite: string, { select, json }: { select?: string; json?: boolean }) => {
      const [{ validate }, { watching }, { validationText }] = await Promise.all([
        import('../../sdk/validate.js'),
        import('../watch.js'),
        import('../../render/validation.js'),
      ]);
      const validation = await watching((options) => validate(suite, { select, ...options }));
      if (json) printJson(validation);
      else print(validationText(validation));
      if (validation.cases.some(({ problems }) => problems.length > 0)) process.exitCode = 2;
      else if (validation.cases.some(({ errors }) => errors.length > 0)) process.exitCode = 1;
    });
}
