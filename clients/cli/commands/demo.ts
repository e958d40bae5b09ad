import type { Command } from 'commander';
import { renderExplanation, renderReport } from '../../render/index.js';
import { print, printJson, say } from '../output.js';

export function register(program: Command): void {
  program
    .command('demo')
    .description('Run the bundled bugs and triage cards. It needs no key')
    .option('--model <provider/name>', 'use a real model in place of the baselines')
    .option('--json', 'print JSON')
    .action(async ({ model, json }: { model?: string; json?: boolean }) => {
      const [{ demo }, { settleExitCode, watching }] = await Promise.all([
        import('../../sdk/demo.js'),
        import('../watch.js'),
      ]);
      const both = await watching((options) => demo({ model, ...options }));
      const reports = [both, both.triage];
      if (json) printJson(both);
      else print((await Promise.all(reports.map((report) => renderReport(report)))).join('\n'));
      if (!json && both.explanation) print(`\n${await renderExplanation(both.explanation)}`);
      reports.forEach(settleExitCode);
      if (!json)
        say(
          '\nNext: `retrial serve` shows these runs in a browser, and `retrial init` starts your own suite.',
        );
    });
}
