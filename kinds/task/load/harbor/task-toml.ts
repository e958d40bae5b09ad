/** task.toml up to its schema 1.4. Harbor drops a key that it does not know. Here one is refused, since it may be a newer feature. */

import { z } from 'zod';
import { parseHost } from '../../../../domain/gateway/hosts.js';
import { imageName } from '../../../../domain/suite/sandbox.js';

export const notSupported = (feature: string): string => `${feature} not supported`;

const seconds = z.number().positive().max(2_000_000);
const user = z
  .union([z.string().min(1), z.int()])
  .transform(String)
  .optional();
const env = z.record(z.string(), z.string()).default({});
const mainOnly = z.literal('main', notSupported('collecting from a service other than main is')).optional();

/** As older tasks give it: 2G. */
const size = z
  .string()
  .trim()
  .regex(/^\d+(\.\d+)?[KMG]$/i, 'expected a size, such as 512M or 2G')
  .transform((text) =>
    Math.floor(Number.parseFloat(text) * 1024 ** ('KMG'.indexOf(text.slice(-1).toUpperCase()) - 1)),
  );

const hostName = z
  .string()
  .trim()
  .refine(
    (text) => /^[^:/]*[a-z][^:/]*$/i.test(text) && !/^(localhost|[\d.]+)$/.test(parseHost(text)?.name ?? '0'),
    notSupported("an address, a range or the worker's own name is"),
  );

const network = {
  network_mode: z.enum(['public', 'no-network', 'allowlist']).optional(),
  allowed_hosts: z.array(hostName).optional(),
};

const healthcheck = z.strictObject({
  command: z.string(),
  interval_sec: z.number().nonnegative().default(5),
  timeout_sec: seconds.default(30),
  start_period_sec: z.number().nonnegative().default(0),
  start_interval_sec: z.number().nonnegative().default(5),
  retries: z.int().default(3),
});

const mcpServer = z.strictObject({
  name: z.string().min(1),
  transport: z.enum(['stdio', 'sse', 'streamable-http', 'http']).default('sse'),
  url: z.url().optional(),
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  headers: env,
});

const environment = z.strictObject({
  ...network,
  allow_internet: z.boolean().optional(),
  build_timeout_sec: seconds.default(600),
  docker_image: imageName.optional(),
  os: z
    .string()
    .regex(/^linux$/i, notSupported('a system other than Linux is'))
    .optional(),
  cpus: z.number().min(0.01).optional(),
  memory_mb: z.int().positive().optional(),
  memory: size.optional(),
  storage_mb: z.int().positive().optional(),
  storage: size.optional(),
  gpus: z.int().max(0, notSupported('GPUs are')).optional(),
  /** It chooses among GPUs, so with none it means nothing. */
  gpu_types: z.array(z.string()).optional(),
  tpu: z.never(notSupported('TPUs are')).optional(),
  mcp_servers: z.array(mcpServer).default([]),
  env,
  skills_dir: z.string().optional(),
  healthcheck: healthcheck.optional(),
  workdir: z.string().startsWith('/', 'expected an absolute path').optional(),
});

const agent = z.strictObject({ ...network, timeout_sec: seconds.optional(), user }).prefault({});

const verifier = z
  .strictObject({
    ...network,
    timeout_sec: seconds.default(600),
    env,
    user,
    environment_mode: z.enum(['shared', 'separate']).optional(),
    environment: environment.optional(),
    collect: z
      .array(
        z.strictObject({ command: z.string(), service: mainOnly, timeout_sec: seconds.default(60), user }),
      )
      .default([]),
  })
  .prefault({});

const artifacts = z
  .array(
    z.preprocess(
      (each) => (typeof each === 'string' ? { source: each } : each),
      z.strictObject({
        source: z
          .string()
          .min(1)
          .refine((path) => !path.split('/').includes('..'), 'may not contain ..'),
        destination: z.string().optional(),
        exclude: z.array(z.string()).default([]),
        service: mainOnly,
      }),
    ),
  )
  .default([]);

const step = z.strictObject({
  name: z.string().regex(/^(?!\.\.?$)[^/\\]+$/, 'expected the name of a folder in steps/'),
  agent,
  verifier,
  min_reward: z.union([z.number(), z.record(z.string(), z.number())]).optional(),
  healthcheck: healthcheck.optional(),
  artifacts,
});

/** These describe a task, and change nothing in how it runs. */
const about = z.record(z.string(), z.unknown()).default({});

export const taskToml = z.strictObject({
  version: z.union([z.string(), z.number()]).optional(),
  schema_version: z.string().optional(),
  task: about,
  metadata: about,
  source: z.string().optional(),
  environment: environment.prefault({}),
  agent,
  verifier,
  solution: z.strictObject({ env }).prefault({}),
  steps: z.array(step).default([]),
  multi_step_reward_strategy: z.enum(['mean', 'final']).default('mean'),
  artifacts,
});

export type TaskToml = z.infer<typeof taskToml>;
export type EnvironmentToml = z.infer<typeof environment>;
export type StepToml = z.infer<typeof step>;
export type HealthToml = z.infer<typeof healthcheck>;
export type NetworkToml = Pick<EnvironmentToml, 'network_mode' | 'allowed_hosts'>;
