/** What Retrial makes in a cluster: a Job of one pod for each sandbox, and one NetworkPolicy for them all. */
import type { V1Container, V1Job, V1NetworkPolicy } from '@kubernetes/client-node';
import { toMs } from '../../../domain/suite/fields.js';
import { type PodSetting, toBytes } from '../../../domain/suite/sandbox.js';
import { inside } from '../mounts.js';
import type { StartOptions } from '../sandbox.js';
import { folders, lease, volume, workdir } from './layout.js';

export interface Sources {
  /** scripts/init.sh. */
  init: string;
  /** helper.ts, bundled. */
  helper: string;
}

const managed = { 'app.kubernetes.io/managed-by': 'retrial' };
const denied = { 'retrial/network': 'denied' };

export const denyAllPolicy: V1NetworkPolicy = {
  metadata: { name: 'retrial-deny-all', labels: managed },
  spec: { podSelector: { matchLabels: denied }, policyTypes: ['Ingress', 'Egress'] },
};

/** When this ends, so does the Job, and the cluster deletes it. So no worker need be alive for a pod to go. */
const waitForWorker = `trap 'exit 0' TERM
silent=0
while [ ! -e ${lease.over} ] && [ $silent -lt ${lease.seconds} ]; do
  sleep 1
  silent=$((silent + 1))
  if [ -e ${lease.renewed} ]; then rm ${lease.renewed}; silent=0; fi
done`;

/** A pod's network is its own, so this changes nothing else. `exec` does not use that network. */
const turnOffInterfaces = `while IFS=': ' read -r name _; do
  case $name in lo | Inter* | face) ;; *) ip link set dev "$name" down ;; esac
done </proc/net/dev`;

export function jobManifest(
  name: string,
  setting: PodSetting,
  options: StartOptions,
  sources: Sources,
): V1Job {
  const { user, memory, cpus } = setting;
  const architecture = (options.platform ?? setting.platform)?.split('/')[1];
  const limits = { ...(memory && { memory: String(toBytes(memory)) }), ...(cpus && { cpu: String(cpus) }) };
  const shown = {
    [workdir]: folders.workspace,
    [inside.home]: folders.home,
    '/tmp': folders.tmp,
    [inside.own]: folders.own,
  };
  const subPath = (folder: string) => folder.slice(volume.length + 1);

  const sandbox: V1Container = {
    ...confined('sandbox', options.image ?? setting.image, sources.init),
    // As a sidecar it is started again if it dies, as when it runs out of memory, and it ends with the relay.
    restartPolicy: 'Always',
    stdin: true,
    stdinOnce: true,
    resources: { limits },
    volumeMounts: [
      ...Object.entries(shown).map(([mountPath, folder]) => ({
        name: 'files',
        mountPath,
        subPath: subPath(folder),
      })),
      { name: 'files', mountPath: inside.jobs, subPath: subPath(folders.jobs), readOnly: true },
    ],
  };
  sandbox.command?.push(`${inside.jobs}/init.sh`);
  const relay = {
    ...ofRelayImage('relay', setting, waitForWorker),
    env: [{ name: 'HELPER', value: literally(sources.helper) }],
  };

  return {
    metadata: { name, labels: managed },
    spec: {
      backoffLimit: 0,
      ttlSecondsAfterFinished: 0,
      // For a pod that never starts, and whose worker is lost meanwhile. The worker lifts it once the pod runs.
      activeDeadlineSeconds: Math.ceil(toMs(setting.startTimeout) / 1000) + lease.seconds,
      template: {
        metadata: {
          labels: { ...managed, ...(!options.network && denied) },
          annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' },
        },
        spec: {
          restartPolicy: 'Never',
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          terminationGracePeriodSeconds: 1,
          runtimeClassName: setting.runtimeClass,
          imagePullSecrets: setting.imagePullSecrets?.map((secret) => ({ name: secret })),
          nodeSelector: {
            ...(architecture && { 'kubernetes.io/arch': architecture }),
            ...setting.nodeSelector,
          },
          securityContext: {
            runAsUser: user,
            runAsGroup: user,
            ...(user > 0 && setting.denyNetwork === 'policy' && { runAsNonRoot: true }),
            seccompProfile: { type: 'RuntimeDefault' },
          },
          volumes: [{ name: 'files', emptyDir: {} }],
          initContainers: [preparation(setting, options), sandbox],
          containers: [relay],
        },
      },
    },
  };
}

/** Makes the folders, which the kubelet would make as root, and takes the network away. It ends before any command runs. */
function preparation(setting: PodSetting, { network }: StartOptions): V1Container {
  const all = Object.values(folders).join(' ');
  if (network || setting.denyNetwork === 'policy') return ofRelayImage('prepare', setting, `mkdir ${all}`);
  const script = `set -e\nmkdir ${all}\nchown ${setting.user}:${setting.user} ${all}\n${turnOffInterfaces}`;
  const container = ofRelayImage('prepare', setting, script);
  const capabilities = { drop: ['ALL'], add: ['NET_ADMIN', 'CHOWN'] };
  return {
    ...container,
    securityContext: { ...container.securityContext, runAsUser: 0, runAsGroup: 0, capabilities },
  };
}

function ofRelayImage(name: string, { relayImage }: PodSetting, script: string): V1Container {
  return {
    ...confined(name, relayImage, script),
    resources: { requests: { cpu: '10m', memory: '96Mi' } },
    volumeMounts: [{ name: 'files', mountPath: volume }],
  };
}

function confined(name: string, image: string, script: string): V1Container {
  return {
    name,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['/bin/sh', '-c', literally(script)],
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
}

/** Kubernetes expands `$(NAME)` in commands and variables, and reads `$$` as `$`. */
function literally(text: string): string {
  return text.split('$').join('$$');
}
