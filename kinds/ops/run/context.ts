import { copyFile, mkdir, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { AttemptContext } from '../../../activities/context.js';
import type { Cluster } from '../../../adapters/cluster/cluster.js';
import { findBin } from '../../../adapters/cluster/find-bin.js';
import { type Host, openHost } from '../../../adapters/cluster/host.js';
import { openCluster } from '../../../adapters/cluster/open-cluster.js';
import { kubectlEnv } from '../../../adapters/cluster/tools.js';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { copyInto } from '../../../adapters/sandbox/folders.js';
import { makeScratch, removeScratch, scratchOf } from '../../../adapters/sandbox/scratch.js';
import { shellQuote } from '../../../adapters/sandbox/shell-quote.js';
import type { Services } from '../../../adapters/services.js';
import type { ClusterSetting } from '../../../domain/cluster/setting.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { eventsOf } from '../../../domain/trace/events.js';
import type { OpsCase, ScriptRole } from '../schema/case.js';
import { clusterFor } from '../schema/settings.js';
import { expandAll, unsetIn } from '../schema/variables.js';

/** Registers a step of tearing down. The last registered runs first. */
export type Defer = (undo: () => Promise<unknown>) => void;

/** All that one try has on the worker. */
export interface OpsContext extends AttemptContext {
  readonly testCase: OpsCase;
  readonly setting: ClusterSetting;
  readonly cluster: Cluster;
  readonly host: Host;
  readonly defer: Defer;
  readonly startedAt: number;
  readonly isRetry: boolean;
  readonly paths: ReturnType<typeof layOut>;
  /** The programs that `paths.tools` links to. */
  readonly programs: string[];
  /** The variant's, with the variables that they name filled in. */
  readonly variables: Record<string, string>;
}

function layOut(dir: string, copy: string, taskPath: string) {
  return {
    /** Holds `task` and its neighbours. */
    copy,
    /** The scripts' own copy of the task, under RETRIAL_HOME, which no agent sees. */
    task: join(copy, taskPath),
    cluster: join(dir, 'cluster'),
    tools: join(dir, 'tools'),
    hasty: join(dir, 'hasty'),
    clis: join(dir, 'clis'),
    output: join(dir, 'output'),
    audit: join(dir, 'output', 'cli-audit.jsonl'),
    /** The agent's own copy: a change of its namespace must not mislead the verifier. */
    kubeconfig: join(dir, 'agent', 'kubeconfig'),
  } as const;
}

export async function openOpsContext(
  testCase: OpsCase,
  context: AttemptContext,
  defer: Defer,
): Promise<OpsContext> {
  const { services, suite, ref, journal, signal } = context;
  const { env, blobs } = services;
  if (!testCase.files)
    throw new Fault('permanent', 'This task was imported from results, and has no files to run');
  const variables = variablesOf(context);
  const scratch = async (parent: string): Promise<string> => {
    const dir = await makeScratch(parent);
    defer(() => removeScratch(dir));
    return dir;
  };
  // Sockets need a short path, which RETRIAL_HOME may not be.
  const [dir, copy] = [await scratch(tmpdir()), await scratch(scratchOf(services))];
  const paths = layOut(dir, copy, testCase.files.path);
  await copyInto(copy, await blobs.folder(testCase.files.folder));
  for (const folder of [
    paths.cluster,
    paths.output,
    join(paths.tools, 'bin'),
    join(paths.hasty, 'bin'),
    dirname(paths.kubeconfig),
  ]) {
    await mkdir(folder, { recursive: true });
  }
  await writeFile(paths.audit, '');
  await copyFile(new URL('hasty-kubectl.sh', import.meta.url), join(paths.hasty, 'bin', 'kubectl'));
  await installClis(testCase, paths, services);
  const programs: string[] = [];
  for (const name of testCase.usesJq ? (['kubectl', 'jq'] as const) : (['kubectl'] as const)) {
    const program = await requireProgram(name, env);
    await symlink(program, join(paths.tools, 'bin', name));
    programs.push(program);
  }
  const host = await openHost(env);
  defer(host.close);

  const setting = clusterFor(testCase, suite.cluster);
  const tries = eventsOf(journal.events, 'try_started');
  const cluster = await openCluster(setting, {
    attempt: JSON.stringify([ref, tries[0]?.at]),
    try: tries.length,
    ...{ task: testCase.id, node: testCase.node, dir: paths.cluster, folder: suite.folder, env, signal },
  });
  defer(cluster.close);
  await copyFile(cluster.kubeconfig, paths.kubeconfig);
  const timing = { startedAt: Date.now(), isRetry: tries.length > 1 };
  return { ...context, ...timing, testCase, setting, cluster, host, defer, paths, programs, variables };
}

function variablesOf({ variant, services: { env } }: AttemptContext): Record<string, string> {
  const [unset] = Object.values(variant.variables ?? {}).flatMap((text) => unsetIn(text, env));
  if (unset)
    throw new Fault('permanent', `The variant ${variant.id} needs ${unset}, which is not set on this worker`);
  return expandAll(variant.variables ?? {}, env);
}

/** What k8s-ai-bench adds to the user's environment. Only those who act for the agent get the task's CLIs. */
export function benchEnv(ops: OpsContext, who: 'agent' | ScriptRole): Record<string, string> {
  const { paths, cluster, setting, variables, services } = ops;
  const isAgent = who === 'agent' || who === 'solution';
  const isHasty = who === 'cleanup' && setting.provider === 'local';
  const folders = [...(isAgent ? [paths.clis] : []), ...(isHasty ? [paths.hasty] : []), paths.tools].map(
    (dir) => join(dir, 'bin'),
  );
  return {
    ...variables,
    ...kubectlEnv(isAgent ? paths.kubeconfig : cluster.kubeconfig),
    PATH: [...folders, variables.PATH ?? services.env.PATH].join(':'),
    K8S_AI_BENCH_TASK_OUTPUT_DIR: paths.output,
    K8S_AI_BENCH_CLI_AUDIT: paths.audit,
  };
}

/** Puts a wrapper for each of the task's CLIs in `clis`/bin, which records its calls in `audit`. */
async function installClis(
  testCase: OpsCase,
  paths: { clis: string; audit: string },
  { blobs, env }: Services,
): Promise<void> {
  const recorder = join(paths.clis, 'record-call.cjs');
  await mkdir(join(paths.clis, 'bin'), { recursive: true });
  await copyFile(new URL('record-call.cjs', import.meta.url), recorder);
  for (const { name, folder, path } of testCase.clis) {
    await copyInto(join(paths.clis, folder), await blobs.folder(folder));
    const program = await findBin(`./${path}`, join(paths.clis, folder), env);
    if (typeof program !== 'string') throw new Fault('permanent', `The task's CLI ${program.message}`);
    const argv = [process.execPath, recorder, paths.audit, name, program];
    const words = argv.map(shellQuote).join(' ');
    await writeFile(join(paths.clis, 'bin', name), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 });
  }
}
