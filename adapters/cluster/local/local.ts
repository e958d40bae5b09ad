import { chown, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { needsNode } from '../../../domain/cluster/node-need.js';
import type { ClusterOf } from '../../../domain/cluster/setting.js';
import type { Env } from '../../../domain/env.js';
import { messageOf } from '../../../domain/problems.js';
import type { Program } from '../../programs/catalogue.js';
import { requireProgram } from '../../programs/programs.js';
import { freePort } from '../../programs/servers.js';
import { type Listener, loopback, relay, relayArgs } from '../../relay/relay.cjs';
import { removeScratch } from '../../sandbox/scratch.js';
import type { Cluster, ClusterRequest } from '../cluster.js';
import { kubeconfigText, saveKubeconfig } from '../kubeconfig.js';
import {
  type ControlPlane,
  controlPlanePrograms,
  startControlPlane,
  untilControlled,
} from './control-plane.js';
import { chooseIdMap } from './id-map.js';
import { imagePort, openImageRoute } from './image-route.js';
import { openNamespaces, supportsOverlays } from './namespaces.js';
import { nodePrograms, startNode, startRuntime } from './node.js';
import { findNodeSupport, type NodeSupport } from './node-support.js';
import { network, type ServerHost } from './server-host.js';
import { Servers } from './servers.js';

const caveats = {
  controlPlane: 'Tasks ran on the local cluster provider with a control plane only, where no pod runs.',
  node: 'Tasks ran on the local cluster provider, which has no resource limits, NetworkPolicy, metrics, volume expansion or internet for pods. Its scores are not comparable with those from kind.',
  singleId:
    ' Its containers could not change user, which many images need: install uidmap and give this user a range in /etc/subuid and /etc/subgid.',
};

/** What a cluster under construction has to work with. */
interface Works extends ClusterRequest {
  servers: Servers;
  listeners: Listener[];
  stateDir: string;
  workerPort: number;
}

/** A real cluster with no Docker, which ends with this process however that ends. */
export async function localCluster(setting: ClusterOf<'local'>, request: ClusterRequest): Promise<Cluster> {
  const { dir, env, node, signal } = request;
  const isUnwanted = node === false || setting.node === false;
  const support = isUnwanted ? 'it was asked to have none' : await findNodeSupport(env);
  try {
    return await start(request, support);
  } catch (error) {
    // A kernel may allow namespaces and still lack something that a node needs.
    if (node || signal.aborted || typeof support === 'string') throw error;
    await removeScratch(dir);
    await mkdir(dir);
    return start(request, `its node did not start (${messageOf(error)})`);
  }
}

/**
 * `support` is what the node needs from this machine or, as a string, the reason why the cluster is to have no
 * node.
 */
async function start(request: ClusterRequest, support: NodeSupport | string): Promise<Cluster> {
  const { dir, env, node, signal } = request;
  const lacksNode = typeof support === 'string' ? support : undefined;
  if (lacksNode && node) throw needsNode(lacksNode);

  const programs = await pathsOf(controlPlanePrograms, env);
  const servers = new Servers(dir, signal);
  const works: Works = {
    ...request,
    servers,
    listeners: [],
    stateDir: join(dir, 'state'),
    workerPort: await freePort(),
  };
  const close = async (): Promise<void> => {
    for (const listener of works.listeners) listener.close();
    await servers.stop();
  };
  try {
    await mkdir(works.stateDir);
    const { plane, caveat } = await (typeof support === 'string'
      ? withoutNode(works, programs)
      : withNode(works, programs, support));
    await untilControlled(plane, servers);
    const connection = plane.api.connection({ host: '127.0.0.1', port: works.workerPort });
    const kubeconfig = await saveKubeconfig(dir, kubeconfigText(connection));
    const kubectl = await requireProgram('kubectl', env);
    return { kubeconfig, kubectl, lacksNode, caveat, breakdown: () => servers.breakdown(), close };
  } catch (error) {
    await close();
    throw error;
  }
}

type Paths = Record<string, string>;
type Started = { plane: ControlPlane; caveat: string };

async function withoutNode({ servers, stateDir, workerPort }: Works, programs: Paths): Promise<Started> {
  const serverHost: ServerHost = {
    stateDir,
    workerPort,
    api: { host: '127.0.0.1', port: workerPort },
    write: (name, content) => writeState(stateDir, name, content),
    start: (program, args) =>
      servers.start(program, [programs[program] ?? program, ...args], { cwd: stateDir }),
  };
  return { plane: await startControlPlane(serverHost, servers, false), caveat: caveats.controlPlane };
}

async function withNode(works: Works, controlPlane: Paths, support: NodeSupport): Promise<Started> {
  const { servers, dir, stateDir, workerPort, env } = works;
  const ids = await chooseIdMap(env);
  const extra = await pathsOf([...nodePrograms, ...(ids.single ? (['jq'] as const) : [])], env);
  const programs = Object.entries({ ...controlPlane, ...extra, ...support.programs });
  if (ids.owner) await chown(stateDir, ids.owner, ids.owner);
  const namespaces = await openNamespaces(servers, ids, dir, {
    ...Object.fromEntries(programs.map(([name, path]) => [`/programs/${name}`, path])),
    '/cni': support.cniDir,
    [stateDir]: stateDir,
  });

  const api = { host: network.node, port: 6443 };
  const sockets = { api: { path: join(dir, 'api.sock') }, images: { path: join(dir, 'images.sock') } };
  const images = await openImageRoute(sockets.images.path, env);
  works.listeners.push(images);
  works.listeners.push(await relay(loopback(workerPort), sockets.api));
  // These are the only ways into and out of the node's network.
  const routes = [
    { from: sockets.api, to: api },
    { from: loopback(imagePort), to: sockets.images },
  ];
  servers.start('relay', [...namespaces.onNetwork, process.execPath, ...relayArgs({ routes })]);

  const serverHost: ServerHost = {
    stateDir,
    workerPort,
    api,
    write: (name, content) => writeState(stateDir, name, content),
    start(program, args, variables = {}) {
      const settings = Object.entries(variables).map((pair) => pair.join('='));
      servers.start(program, [...namespaces.inside, 'env', '-C', stateDir, ...settings, program, ...args]);
    },
  };
  await startRuntime(serverHost, {
    images,
    overlays: await supportsOverlays(namespaces),
    singleId: ids.single,
  });
  const plane = await startControlPlane(serverHost, servers, true);
  await startNode(serverHost, servers, plane);
  return { plane, caveat: caveats.node + (ids.single ? caveats.singleId : '') };
}

/** Open to all, since the node's root may be another user. The folder above keeps them private. */
async function writeState(stateDir: string, name: string, content: string): Promise<string> {
  const file = join(stateDir, name);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, content, { mode: 0o755 });
  return file;
}

async function pathsOf(programs: readonly Program[], env: Env): Promise<Paths> {
  const paths: Paths = {};
  for (const program of programs) paths[program] = await requireProgram(program, env);
  return paths;
}
