import { z } from 'zod';
import { duration } from './fields.js';

const engine = z.enum(['docker', 'podman']);

export const imageName = z
  .string()
  .trim()
  .regex(/^\w\S*$/, 'expected the name of an image, such as docker.io/library/python:3.12');

const size = /^(\d+(?:\.\d+)?) ?([mg])(?:i?b?)$/i;
const sizeHelp = 'expected a size with a unit, such as 512m or 4g';

const container = z.strictObject({
  engine,
  image: imageName.default('docker.io/library/node:22').describe('For cases that name no image of their own'),
  platform: z
    .string()
    .trim()
    .regex(/^linux\/\w+(?:\/\w+)?$/, 'expected a platform, such as linux/amd64')
    .optional()
    .describe("Of the cases' images. The engine's own by default, and linux/amd64 for a public dataset's"),
  relayImage: imageName
    .default('docker.io/library/node:22-slim')
    .describe('Any image with Node. It runs beside an outside agent, and leads it to the gateway'),
  memory: z
    .string({ error: sizeHelp })
    .trim()
    .regex(size, sizeHelp)
    .optional()
    .describe('For all the processes of one sandbox'),
  cpus: z.number().min(0.01).optional().describe('For all the processes of one sandbox'),
  pids: z.int().min(8).optional().describe('Processes and threads in one sandbox'),
});

const objectName = z
  .string()
  .trim()
  .regex(/^[a-z\d][a-z\d.-]*$/, 'expected a name in lower case, such as evals');

const pods = container.pick({ image: true, platform: true, memory: true, cpus: true }).extend({
  engine: z.literal('kubernetes'),
  relayImage: imageName
    .default('docker.io/library/node:22-alpine')
    .describe(
      'Any image with Node, tar and ip. It runs beside each sandbox, moves its files and leads it to the gateway',
    ),
  context: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("Of the worker's kubeconfig. Its current one by default"),
  namespace: objectName.optional().describe("The context's by default"),
  denyNetwork: z
    .enum(['interface', 'policy'])
    .default('interface')
    .describe(
      "interface: turn the pod's own off, which takes NET_ADMIN. policy: rely on a NetworkPolicy, and test it",
    ),
  user: z
    .int()
    .min(0)
    .default(0)
    .describe('The id that commands run as. They have no capabilities in any case'),
  imagePullSecrets: z.array(objectName).optional(),
  nodeSelector: z.record(z.string(), z.string()).optional(),
  runtimeClass: objectName.optional(),
  startTimeout: duration.default('15m').describe('How long a pod may wait for a node and its images'),
});

/** The suite's `sandbox:` key. */
export const sandboxSetting = z.union([
  z.enum(['bubblewrap', 'none', ...engine.options, 'kubernetes']),
  z.discriminatedUnion('engine', [container, pods]),
]);

export type SandboxSetting = z.input<typeof sandboxSetting>;
export type ContainerSetting = z.infer<typeof container>;
export type PodSetting = z.infer<typeof pods>;

export function sandboxName(setting: SandboxSetting | undefined): string {
  return typeof setting === 'object' ? setting.engine : (setting ?? 'bubblewrap');
}

/** Undefined unless a container engine on the worker runs the sandbox. */
export function containerSetting(setting: SandboxSetting | undefined): ContainerSetting | undefined {
  return container.safeParse(typeof setting === 'object' ? setting : { engine: setting }).data;
}

export function podSetting(setting: SandboxSetting | undefined): PodSetting | undefined {
  return pods.safeParse(typeof setting === 'object' ? setting : { engine: setting }).data;
}

/** Whole mebibytes, since the kernel rounds a limit to its pages. */
export function toBytes(memory: string): number {
  const [, amount, unit = ''] = size.exec(memory) ?? [];
  return Math.round(Number(amount) * (unit.toLowerCase() === 'g' ? 1024 : 1)) * 2 ** 20;
}
