/** A Harbor task as it is frozen: with its defaults filled in, and a task of one step written as one of several is. */
import { z } from 'zod';
import { type Scores, scores } from '../../../domain/runs/scores.js';
import { contentHash, variableName } from '../../../domain/suite/fields.js';

/** The suite's `harbor:` key. */
export const harborSettings = z
  .strictObject({
    passEnv: z
      .array(variableName)
      .describe("The worker's variables that tasks may read. No other reaches them"),
    resources: z
      .enum(['enforce', 'ignore'])
      .describe(
        "Whether a task's cpus and memory_mb are limits. Ignore them on an engine that cannot enforce any",
      ),
  })
  .partial();

/** Text, in parts. A variable is read on the worker, so that its value is never stored. */
const value = z.array(
  z.union([z.string(), z.object({ variable: z.string(), otherwise: z.string().optional() })]),
);
const values = z.record(z.string(), value);

const health = z.object({
  argv: z.array(z.string()),
  intervalMs: z.number(),
  timeoutMs: z.number(),
  startPeriodMs: z.number(),
  startIntervalMs: z.number(),
  retries: z.int(),
});

/** Here and below, a folder is named by its path in the task's. */
const build = z.object({
  context: z.string(),
  /** Of the context's content. */
  hash: contentHash,
  dockerfile: z.string(),
  target: z.string().optional(),
  args: values,
});

const service = z.object({
  names: z.tuple([z.string()], z.string()),
  image: z.union([z.string(), build]),
  entrypoint: z.array(z.string()).optional(),
  command: z.array(z.string()).optional(),
  env: values,
  user: z.string().optional(),
  workdir: z.string().optional(),
  health: z.union([health, z.literal(false)]).optional(),
  completes: z.boolean().optional(),
});

/** What commands may reach through a proxy, in containers that have no internet. */
const hosts = z.array(z.string());

/** What Harbor calls an environment: the agent's, or a verifier's own. */
const containers = z.object({
  /** In the order that they start. One is named `main`. */
  services: z.array(service),
  internet: z.boolean(),
  hosts,
  cpus: z.number().optional(),
  memoryMb: z.number().optional(),
  storageMb: z.number().optional(),
  buildMs: z.number(),
  workdir: z.string().optional(),
  /** A folder to copy into the working directory, where the task names an image and builds none. */
  upload: z.string().optional(),
  health: health.optional(),
});

const step = z.object({
  /** Absent in a task that has no steps. */
  name: z.string().optional(),
  instruction: z.string(),
  /** A folder to copy into the working directory first. Its setup.sh is run, if it `hasSetup`. */
  upload: z.string().optional(),
  hasSetup: z.boolean(),
  health: health.optional(),
  agent: z.object({ user: z.string().optional(), timeoutMs: z.number().optional(), hosts }),
  solution: z.object({ folder: z.string(), env: values }).optional(),
  collect: z.array(z.object({ command: z.string(), user: z.string().optional(), timeoutMs: z.number() })),
  artifacts: z.array(z.object({ source: z.string(), name: z.string(), exclude: z.array(z.string()) })),
  verifier: z.object({
    /** Copied to /tests in this order. None where the verifier's own image holds them. */
    folders: z.array(z.string()),
    user: z.string().optional(),
    timeoutMs: z.number(),
    env: values,
    hosts,
    separate: containers.optional(),
  }),
  minReward: scores,
});

const mcpServer = z.discriminatedUnion('transport', [
  z.object({ transport: z.literal('stdio'), name: z.string(), argv: z.array(z.string()) }),
  z.object({
    transport: z.enum(['sse', 'streamable-http']),
    name: z.string(),
    url: z.string(),
    headers: values,
  }),
]);

export const harborTask = z.object({
  /** Two archives, since the environment's is often large and is seldom needed once the image is built. */
  archives: z.object({ environment: contentHash, rest: contentHash }),
  containers,
  mcpServers: z.array(mcpServer),
  skillsDir: z.string().optional(),
  steps: z.tuple([step], step),
  strategy: z.enum(['mean', 'final']),
});

/** The steps that were verified, in order. Both evidence and findings. */
export const harborSteps = z.array(
  z.object({
    name: z.string().optional(),
    rewards: scores,
    /** Why these are not the verifier's own word on the agent's work, or why no step follows. */
    remark: z.string().optional(),
  }),
);

export type HarborTask = z.infer<typeof harborTask>;
export type HarborContainers = z.infer<typeof containers>;
export type HarborService = z.infer<typeof service>;
export type HarborStep = z.infer<typeof step>;
export type HarborHealth = z.infer<typeof health>;
export type McpServer = z.infer<typeof mcpServer>;
export type Value = z.infer<typeof value>;
export type StepResult = z.infer<typeof harborSteps>[number];

export const mainService = 'main';

export function allContainers({ containers, steps }: HarborTask): HarborContainers[] {
  return [containers, ...steps.flatMap(({ verifier }) => verifier.separate ?? [])];
}

/** `reward` decides where there is one. */
export function passes(rewards: Scores): boolean {
  return ('reward' in rewards ? [rewards.reward] : Object.values(rewards)).every((each) => each >= 1);
}
