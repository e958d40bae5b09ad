/** Checks what a suite and its variants say for Kubernetes tasks. */
import { binAgentOf } from '../../../domain/ops/bin-agent.js';
import type { OpsCase } from '../../../domain/ops/case.js';
import { expandAll, unsetIn } from '../../../domain/ops/variables.js';
import { findBin } from '../../cluster/find-bin.js';
import type { LoadContext } from '../case-reader.js';

export async function checkSettings(context: LoadContext, cases: OpsCase[]): Promise<void> {
  const { suite, suiteEntry, services } = context;
  const { cluster } = suite;
  if (cluster?.provider === 'kubeconfig')
    await suiteEntry.readFile(['cluster', 'kubeconfig'], cluster.kubeconfig);
  if (cluster?.provider === 'vcluster' && cluster.hostKubeconfig) {
    await suiteEntry.readFile(['cluster', 'hostKubeconfig'], cluster.hostKubeconfig);
  }
  for (const [at, variant] of suite.variants.entries()) {
    for (const [key, text] of Object.entries(variant.variables ?? {})) {
      for (const name of unsetIn(text, services.env)) {
        suiteEntry.problem(
          ['variants', at, 'variables', key],
          `the variable ${name} is not set`,
          `Export ${name}`,
        );
      }
    }
    const agent = binAgentOf(variant);
    const env = { ...services.env, ...expandAll(variant.variables ?? {}, services.env) };
    const found = agent && (await findBin(agent.bin, suite.folder, env));
    if (typeof found === 'object')
      suiteEntry.problem(['variants', at, 'agent', 'bin'], found.message, found.fix);
  }
  noteUnwrapped(context, cases);
}

/** Only a wrapper or a direct-cli agent writes to the audit. */
function noteUnwrapped({ suite, caveat }: LoadContext, cases: OpsCase[]): void {
  if (suite.variants.some((variant) => binAgentOf(variant)?.adapter === 'direct-cli')) return;
  for (const { id, cliExpect, clis } of cases) {
    for (const { name, required } of cliExpect) {
      if (!required || clis.some((cli) => cli.name === name)) continue;
      caveat(`Task ${id} cannot pass: its cliExpect requires ${name}, which is not among its clis.`);
    }
  }
}
