import { type Command, Option } from 'commander';
import { group, positiveInt } from '../../../../clients/cli/options.js';
import { print, say } from '../../../../clients/cli/output.js';
import type { RunFlagsInput } from '../bench/flags.js';
import { goBoolean, withGoFlags } from '../go-flags.js';

export function register(program: Command): void {
  withGoFlags(
    group(program, 'k8s').command('run', {
      isDefault: true,
    }),
  )
    .description("Run tasks, and write k8s-ai-bench's output folders")
    .option('--agent-bin <path>', "a program with kubectl-ai's flags. It gets your environment and network")
    .option('--matrix-file <file>', 'agents, models and settings, in place of flags')
    .option('--output-dir <folder>', 'where to write the results')
    .option('--tasks-dir <folder>', 'where the tasks are', './tasks')
    .option('--task-pattern <regex>', 'run only the tasks whose names match')
    .option('--llm-provider <name>', 'passed to the agent', 'gemini')
    .option('--models <names>', 'separated by commas (default: gemini-2.5-pro)')
    .option('--iterations <n>', 'attempts at each task', positiveInt)
    .option(
      '--concurrency <n>',
      'attempts at once; 0 chooses',
      (text) => (text === '0' ? 0 : positiveInt(text)),
      0,
    )
    .addOption(goBoolean('enable-tool-use-shim', 'passed to the agent', false))
    .addOption(goBoolean('quiet', 'passed to the agent', true))
    .addOption(goBoolean('mcp-client', 'passed to the agent', false))
    .addOption(
      new Option('--cluster-provider <name>', 'kind by default, or local where kind is not on PATH').choices([
        'kind',
        'vcluster',
        'local',
        'kubeconfig',
      ]),
    )
    .addOption(
      new Option(
        '--cluster-creation-policy <policy>',
        'DoNotCreate uses the cluster in --kubeconfig',
      ).choices(['CreateIfNotExist', 'AlwaysCreate', 'DoNotCreate']),
    )
    .option('--kubeconfig <file>', "an existing cluster, or vcluster's host")
    .option('--host-cluster-context <name>', "the context of vcluster's host")
    .option('--host-cluster-kubeconfig <file>', 'the file with that context (default: --kubeconfig)')
    .option('--host-cluster-ingress-external-ip <ip>', "reach vclusters through the host's ingress-nginx")
    .option('--id <run>', 'a name for the run')
    .addOption(new Option('--resume <run>', 'go on with a run that the same flags started').conflicts('id'))
    .option('--json', 'print the report as JSON')
    .action(async ({ json, ...flags }: RunFlagsInput & { json?: boolean }) => {
      const { k8sRun } = await import('../run.js');
      const { renderReport } = await import('../../../../clients/render/index.js');
      const { settleExitCode, watching } = await import('../../../../clients/cli/watch.js');
      const reports = await watching((options) => {
        options.signal.addEventListener('abort', () =>
          say('\nTo get the output folders too, go on with the same flags and --resume RUN.'),
        );
        return k8sRun({ ...flags, ...options });
      });
      for (const report of reports) {
        print(await renderReport(report, json ? 'json' : 'terminal'));
        settleExitCode(report);
      }
    });
}
