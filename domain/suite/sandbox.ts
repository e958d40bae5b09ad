import { z } from 'zod';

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

/** The suite's `sandbox:` key. */
export const sandboxSetting = z.union([z.enum(['bubblewrap', 'none', ...engine.options]), container]);

export type SandboxSetting = z.input<typeof sandboxSetting>;
export type ContainerSetting = z.infer<typeof container>;

export function sandboxName(setting: SandboxSetting | undefined): string {
  return typeof setting === 'object' ? setting.engine : (setting ?? 'bubblewrap');
}

/** Undefined for a sandbox that runs no images. */
export function containerSetting(setting: SandboxSetting | undefined): ContainerSetting | undefined {
  return container.safeParse(typeof setting === 'object' ? setting : { engine: setting }).data;
}

/** Whole mebibytes, since the kernel rounds a limit to its pages. */
export function toBytes(memory: string): number {
  const [, amount, unit = ''] = size.exec(memory) ?? [];
  return Math.round(Number(amount) * (unit.toLowerCase() === 'g' ? 1024 : 1)) * 2 ** 20;
}
