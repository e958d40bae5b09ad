import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Command, Option } from 'commander';
import { group } from '../../../../clients/cli/options.js';
import { print, say } from '../../../../clients/cli/output.js';
import type { K8sAnalyzeOptions } from '../analyze.js';
import { goBoolean, withGoFlags } from '../go-flags.js';
import type { K8sResultsView } from '../render-results.js';

export function register(program: Command): void {
  withGoFlags(group(program, 'k8s').command('analyze'))
    .description('Gather every results.yaml below a folder')
    .option('--input-dir <folder>', 'the output folder of one run or of several')
    .option('--matrix-file <file>', 'take the folder from its outputDir')
    .addOption(
      new Option('--output-format <format>').choices(['markdown', 'json', 'jsonl']).default('markdown'),
    )
    .option('--results-filepath <file>', 'write to a file in place of stdout')
    .addOption(goBoolean('show-failures', 'add why each attempt failed', false))
    .addOption(
      goBoolean('ignore-tool-use-shim', "count a model's results with and without the shim together", true),
    )
    .action(
      async ({
        resultsFilepath,
        ...flags
      }: K8sAnalyzeOptions & K8sResultsView & { resultsFilepath?: string }) => {
        const { k8sAnalyze } = await import('../analyze.js');
        const { renderK8sResults } = await import('../render-results.js');
        const text = renderK8sResults(await k8sAnalyze(flags), flags);
        if (!resultsFilepath) return print(text);
        await mkdir(dirname(resultsFilepath), { recursive: true });
        await writeFile(resultsFilepath, text);
        say(`Results written to ${resultsFilepath}`);
      },
    );
}
