/** Checks what a suite and its variants say for Kubernetes tasks. */

import { existsSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { findBin } from '../../../adapters/cluster/find-bin.js';
import type { LoadContext } from '../../../adapters/suite-files/case-reader.js';
import type { ClusterOf } from '../../../domain/cluster/setting.js';
import { podSetting } from '../../../domain/suite/sandbox.js';
import { binAgentOf } from '../schema/bin-agent.js';
import type { OpsCase } from '../schema/case.js';
import { expandAll, unsetIn } from '../schema/variables.js';

export async function checkSettings(context: LoadContext, cases: OpsCase[]): Promise<void> {
  const { suite, suiteEntry, services } = context;
  const { cluster } = suite;
  if (podSetting(suite.sandbox) && cases.length > 0) {
    const message =
      "sandbox: kubernetes cannot run Kubernetes tasks, whose agents share the worker's kubeconfig and programs";
    suiteEntry.problem(
      ['sandbox'],
      message,
      'Use another sandbox. The key "cluster" says where the tasks act.',
    );
  }
  if (cluster?.provider === 'kubeconfig') suite.cluster = await pinned(cluster, context);
  if (cluster?.provider === 'vcluster' && cluster.hostKubeconfig) {
    await suiteEntry.readFile(['cluster', 'hostKubeconfig'], cluster.hostKubeconfig);
  }
  if (suite.verifierDir && !existsSync(suiteEntry.resolve(suite.verifierDir)))
    suiteEntry.problem(['verifierDir'], `${suite.verifierDir} does not exist`);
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

const kubeconfigFile = z.object({ 'current-context': z.string().min(1) });

/**
 * Fixes the kubeconfig's current context in the suite, because the user may switch contexts while the run goes
 * on, or before it is resumed.
 */
async function pinned(
  cluster: ClusterOf<'kubeconfig'>,
  { suiteEntry }: LoadContext,
): Promise<ClusterOf<'kubeconfig'>> {
  const field = ['cluster', 'kubeconfig'];
  const text = await suiteEntry.readText(field, cluster.kubeconfig);
  if (text === undefined || cluster.context) return cluster;
  const context = kubeconfigFile.safeParse(parseDocument(text, { schema: 'failsafe' }).toJS()).data?.[
    'current-context'
  ];
  if (!context) {
    const fix = 'Choose one with "kubectl config use-context", or set cluster.context in a suite';
    suiteEntry.problem(field, `${cluster.kubeconfig} has no current-context`, fix);
  }
  return { ...cluster, context };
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
