import { z } from 'zod';
import { jsonOf } from '../../../domain/json.js';
import type { CliExpectation } from './case.js';

/** A line of cli-audit.jsonl. */
export const cliCall = z.object({
  name: z.string(),
  argv: z.array(z.string()),
  cwd: z.string().optional(),
  exitCode: z.int(),
  startedAt: z.string().optional(),
  endedAt: z.string().optional(),
});

export const cliResult = z.object({
  name: z.string(),
  required: z.boolean(),
  called: z.boolean(),
  matched: z.boolean(),
  calls: z.array(cliCall).optional(),
});

export type CliCall = z.infer<typeof cliCall>;
export type CliResult = z.infer<typeof cliResult>;

/** The agent can write to the file, so a line that is no call is passed over. */
export function callsIn(audit: string): CliCall[] {
  return audit.split('\n').flatMap((line) => cliCall.safeParse(jsonOf(line)).data ?? []);
}

export function checkCli({ name, required, argvContains }: CliExpectation, audit: CliCall[]): CliResult {
  const calls = audit.filter((call) => call.name === name);
  const matched = calls.some(({ argv }) => argvContains.every((part) => argv.join(' ').includes(part)));
  return { name, required, called: calls.length > 0, matched, calls: calls.length > 0 ? calls : undefined };
}
