import type { Command } from 'commander';
import { group, positiveInt } from '../../../../clients/cli/options.js';
import { print, say } from '../../../../clients/cli/output.js';
import { InputError } from '../../../../domain/problems.js';

export function register(program: Command): void {
  group(program, 'import')
    .command('github')
    .description('Make patch cases from pull requests and the issues that they close')
    .argument('<pulls...>', 'OWNER/REPO#NUMBER, or the URL of a pull request')
    .option('--out <folder>', 'where to write the cases', 'cases')
    .option('--issue <number>', 'the issue to use, for one pull request that links none', positiveInt)
    .action(async (pulls: string[], options: { out: string; issue?: number }) => {
      const { importGitHub } = await import('../import-github.js');
      const { printable } = await import('../../../../domain/report/text.js');
      const { cases, problems } = await importGitHub(pulls, { ...options, progress: say });
      for (const { id, file, kept, warnings } of cases) {
        print(kept ? `${file} (already there, and left as it is)` : file);
        for (const warning of warnings) say(printable(`Warning: ${id}: ${warning}`));
      }
      if (problems.length > 0) throw new InputError(problems);
    });
}
