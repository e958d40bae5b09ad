import { z } from 'zod';
import { hostPattern } from '../gateway/hosts.js';
import { hasNoCredentials, path, variableName } from '../suite/fields.js';

const mounts = z
  .array(path)
  .default([])
  .describe('Files and folders that it may read, relative to the suite');
const env = z
  .record(variableName, z.union([z.string(), z.number(), z.boolean()]).pipe(z.coerce.string()))
  .optional()
  .describe('Variables for it. They are stored with the run, so put no secret here');

export const commandAgent = z.strictObject({
  command: z.array(z.string()).min(1),
  mounts,
  env,
  hosts: z
    .array(hostPattern)
    .optional()
    .describe('The hosts that it may reach, through a proxy. None by default'),
});

export const cliName = z.enum(['codex', 'claude-code', 'gemini-cli']);

export const cliOptions = z.strictObject({
  bin: path.optional().describe('The program, where it is not the one on PATH'),
  inImage: z.boolean().optional().describe("The program is part of the sandbox's image"),
  args: z.array(z.string()).default([]).describe("Added to the preset's own"),
  mounts,
  env,
});

export const remoteName = z.enum(['openclaw', 'hermes']);

export const remoteOptions = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'expected a URL, such as http://127.0.0.1:8642/v1' })
    .refine(hasNoCredentials, 'keep credentials out of the URL: use apiKeyEnv'),
  target: z.string().trim().min(1).describe('The agent to ask, sent as the model'),
  apiKeyEnv: variableName.optional(),
  tools: z.boolean().optional().describe("false keeps Retrial's tools out of the request"),
  insecureTls: z.boolean().optional().describe("Accept the endpoint's certificate unchecked"),
});

export type CommandAgent = z.infer<typeof commandAgent>;
export type CliName = z.infer<typeof cliName>;
export type CliOptions = z.infer<typeof cliOptions>;
export type RemoteName = z.infer<typeof remoteName>;
export type RemoteOptions = z.infer<typeof remoteOptions>;

/** What a suite wrote under an agent's name, if it wrote more than the name. */
export function optionsOf(spec: string | object): unknown {
  return typeof spec === 'string' ? undefined : Object.values(spec)[0];
}

/** The hosts that a variant's agent may reach. */
export function hostsOf({ agent }: { agent: string | object }): string[] {
  return commandAgent.safeParse(agent).data?.hosts ?? [];
}
