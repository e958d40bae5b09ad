import { setTimeout as sleep } from 'node:timers/promises';
import {
  Attach,
  BatchV1Api,
  CoreV1Api,
  Exec,
  type V1ContainerStatus,
  type V1Job,
  type V1Pod,
} from '@kubernetes/client-node';
import { Fault } from '../../../domain/orchestration/faults.js';
import { didNotStart } from '../instance.js';
import type { StartOptions } from '../sandbox.js';
import { Channel } from './channel.js';
import { answered, type Cluster } from './cluster.js';

type Waiting = Pick<StartOptions, 'signal' | 'progress'>;

const hopeless = /^(ImagePullBackOff|InvalidImageName|ErrImageNeverPull|CreateContainerConfigError)$/;
/** The kubelet waits up to five minutes before it starts a container again. */
const restartMs = 6 * 60_000;

/** One sandbox's Job, and the pod that it makes. */
export class Pod {
  readonly #jobs: BatchV1Api;
  readonly #core: CoreV1Api;
  readonly #job: { name: string; namespace: string };
  #name = '';
  /** The run of the sandbox's container that commands were last sent to. */
  #containerId: string | undefined;

  constructor(
    private readonly cluster: Cluster,
    name: string,
  ) {
    this.#jobs = cluster.config.makeApiClient(BatchV1Api);
    this.#core = cluster.config.makeApiClient(CoreV1Api);
    this.#job = { name, namespace: cluster.namespace };
  }

  async create(body: V1Job, timeoutMs: number, waiting: Waiting): Promise<void> {
    await answered(this.#jobs.createNamespacedJob({ namespace: this.#job.namespace, body }));
    await this.#untilRunning(timeoutMs, waiting);
    const patch = [{ op: 'remove', path: '/spec/activeDeadlineSeconds' }];
    await answered(this.#jobs.patchNamespacedJob({ ...this.#job, body: patch }));
  }

  exec(container: 'sandbox' | 'relay', argv: string[]): Channel {
    const { config, namespace } = this.cluster;
    return new Channel(({ stdout, stderr, stdin }, onStatus) =>
      new Exec(config).exec(namespace, this.#name, container, argv, stdout, stderr, stdin, false, onStatus),
    );
  }

  /** Gives the sandbox a new container from its image. The old one may have no shell left, so its input is closed. */
  async restartSandbox(signal?: AbortSignal): Promise<void> {
    const { config, namespace } = this.cluster;
    const status = sandboxIn(await this.#find());
    const isUp = status?.state?.running && status.containerID === this.#containerId;
    const attached = isUp
      ? new Channel(({ stdout, stdin }) =>
          new Attach(config).attach(namespace, this.#name, 'sandbox', stdout.resume(), null, stdin, false),
        )
      : undefined;
    attached?.stdin.end();
    await this.#untilRunning(restartMs, { signal }).finally(() => attached?.close());
  }

  /** Throws if the cluster is taking the pod away, as when its node is drained. */
  async checkPresent(): Promise<void> {
    const pod = await this.#find();
    const why = pod ? endOf(pod) : 'it was deleted';
    if (why) throw new Fault('infrastructure', `The sandbox's pod was lost: ${why}`);
  }

  /** It never throws: a pod that cannot be deleted now ends by itself. */
  async delete(): Promise<void> {
    await answered(this.#jobs.deleteNamespacedJob({ ...this.#job, propagationPolicy: 'Background' })).catch(
      () => undefined,
    );
  }

  async #untilRunning(timeoutMs: number, { signal, progress }: Waiting): Promise<void> {
    const began = Date.now();
    try {
      for (;;) {
        const pod = await this.#find();
        const sandbox = sandboxIn(pod);
        const ended = pod ? endOf(pod) : this.#name && 'its pod was deleted';
        if (ended) throw didNotStart(ended);
        this.#name = pod?.metadata?.name ?? '';
        const isRunning = sandbox?.state?.running && pod?.status?.containerStatuses?.[0]?.state?.running;
        if (isRunning && sandbox.containerID !== this.#containerId) {
          this.#containerId = sandbox.containerID;
          return;
        }
        const failed = !this.#containerId && sandbox?.lastState?.terminated;
        if (failed)
          throw didNotStart(`${sandbox.image} cannot run /bin/sh: ${failed.message ?? failed.reason}`);
        const waitedMs = Date.now() - began;
        const reason = pod ? delayOf(pod) : await this.#whyNoPod();
        if (waitedMs > timeoutMs) throw didNotStart(`after ${Math.round(waitedMs / 1000)} s, ${reason}`);
        progress?.(`waiting for a pod: ${reason}`);
        await sleep(Math.min(250 + waitedMs / 20, 5000), undefined, { signal }).catch(() =>
          signal?.throwIfAborted(),
        );
      }
    } finally {
      progress?.(undefined);
    }
  }

  async #find(): Promise<V1Pod | undefined> {
    const { name, namespace } = this.#job;
    return (await answered(this.#core.listNamespacedPod({ namespace, labelSelector: `job-name=${name}` })))
      .items[0];
  }

  /** A Job says only in an event why its pod was refused. A full quota is waited out, and any other refusal is final. */
  async #whyNoPod(): Promise<string> {
    const { name, namespace } = this.#job;
    const fieldSelector = `involvedObject.name=${name},reason=FailedCreate`;
    const { items } = await answered(this.#core.listNamespacedEvent({ namespace, fieldSelector }));
    const message = items.at(-1)?.message ?? 'the cluster has not made it yet';
    if (
      !/is (forbidden|invalid)|denied the request/.test(message) ||
      /exceeded quota|serviceaccount/.test(message)
    )
      return message;
    const fix = message.includes('PodSecurity')
      ? ' Set denyNetwork: policy and a user, or use a namespace that allows this.'
      : '';
    throw new Fault('permanent', `The cluster refuses the sandbox's pod: ${message}.${fix}`);
  }
}

function statusesOf({ status }: V1Pod): V1ContainerStatus[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

function sandboxIn(pod: V1Pod | undefined): V1ContainerStatus | undefined {
  return pod && statusesOf(pod).find(({ name }) => name === 'sandbox');
}

/** Why the pod will run no more, if it will not. */
function endOf(pod: V1Pod): string | undefined {
  for (const { name, image, state: { waiting, terminated } = {} } of statusesOf(pod)) {
    if (hopeless.test(waiting?.reason ?? '')) return `${image}: ${waiting?.message ?? waiting?.reason}`;
    if (name === 'prepare' && terminated?.exitCode)
      return `${image} could not prepare the pod: ${terminated.message ?? terminated.reason}`;
  }
  if (pod.metadata?.deletionTimestamp) return 'it was deleted';
  return /Failed|Succeeded/.test(pod.status?.phase ?? '') ? (pod.status?.message ?? 'it ended') : undefined;
}

function delayOf(pod: V1Pod): string {
  const unscheduled = pod.status?.conditions?.find(
    ({ type, status }) => type === 'PodScheduled' && status === 'False',
  );
  const stuck = statusesOf(pod).find(({ state }) => state?.waiting?.message);
  return unscheduled?.message ?? stuck?.state?.waiting?.message ?? 'it is starting';
}
