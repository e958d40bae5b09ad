import type { Command } from 'commander';
import { group } from '../../../../clients/cli/options.js';
import { print } from '../../../../clients/cli/output.js';

export function register(program: Command): void {
  group(program, 'import')
    .command('k8s-results')
    .description("Make a run of k8s-ai-bench's results, with a variant for each model")
    .argument('<file>', 'what `analyze` wrote as JSONL or JSON, or an output folder')
    .option('--id <run>', 'a name for the run')
    .option('--json', 'print the report as JSON')
    .action(async (file: string, { id, json }: { id?: string; json?: boolean }) => {
      const { importK8sResults } = await import('../import-results.js');
      const { renderReport } = await import('../../../../clients/render/index.js');
      print(await renderReport(await importK8sResults(file, { id }), json ? 'json' : 'terminal'));
    });
}
