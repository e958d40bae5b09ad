import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { CommandRunner, Environment } from '../../../activities/attempt/environment.js';
import { kubeconfigText } from '../../../adapters/cluster/kubeconfig.js';
import { openProxy } from '../../../adapters/cluster/proxy.js';
import { kubectl } from '../../../adapters/cluster/tools.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { Forward, Mount } from '../../../adapters/sandbox/sandbox.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { OpsContext } from './context.js';

const apiPort = 16443;

/** Runs the agent's commands in an empty workspace whose only way out leads to the cluster's API. */
export async function execInSandbox(ops: OpsContext): Promise<CommandRunner> {
  const { suite, services, paths, programs, defer, signal } = ops;
  const provider = await openSandboxProvider(suite.sandbox, services, { trusted: false });
  const mounts: Mount[] = [
    ...[paths.clis, paths.tools, ...programs].map((source) => ({ source })),
    ...[paths.audit, dirname(paths.kubeconfig)].map((source) => ({ source, writable: true })),
  ];
  const sandbox = await provider.start({ mounts, hide: [suite.folder] });
  defer(() => sandbox.stop());
  const forwards = provider.name === 'none' ? [] : [await forwardApi(ops)];
  const exec: Environment['exec'] = (command) =>
    sandbox.exec({
      ...command,
      env: { KUBECONFIG: paths.kubeconfig, ...command.env },
      forwards: [...forwards, ...(command.forwards ?? [])],
    });
  const { code, stderr } = await exec({ argv: ['kubectl', 'get', '--raw=/version'], signal });
  if (code === 0) return { exec, endProcesses: () => sandbox.endProcesses() };
  throw new Fault('infrastructure', `kubectl does not work in the sandbox: ${stderr.trim()}`);
}

async function forwardApi({
  cluster,
  paths,
  services: { env },
  signal,
  defer,
}: OpsContext): Promise<Forward> {
  const { socket, server } = await openProxy(cluster, paths.cluster, { env, signal });
  defer(() => server.stop(0));
  const view = ['config', 'view', '--minify', '--output=jsonpath={.contexts[0].context.namespace}'];
  const namespace = (await kubectl(cluster, view, { env, signal })) || undefined;
  const connection = { cluster: { server: `http://127.0.0.1:${apiPort}` }, user: {}, namespace };
  await writeFile(paths.kubeconfig, kubeconfigText(connection));
  return { port: apiPort, socket };
}
