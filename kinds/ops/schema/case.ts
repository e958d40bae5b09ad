import { z } from 'zod';
import { caseFields, contentHash } from '../../../domain/suite/fields.js';

/** A file or folder at `path` in a frozen folder. */
const frozenPath = z.object({ folder: contentHash, path: z.string() });

const cliExpectation = z.object({
  name: z.string(),
  required: z.boolean(),
  argvContains: z.array(z.string()),
});

export const opsCase = z.object({
  kind: z.literal('ops'),
  ...caseFields,
  /** The task's folder, relative to the suite's. */
  source: z.string().default('.'),
  /** Its content, among whatever its scripts reach for outside it. An imported task has none. */
  files: frozenPath.optional(),
  /** What the verifier and the solution use outside the task's folder, relative to it. */
  neighbours: z.array(z.string()).default([]),
  steps: z.array(z.object({ prompt: z.string(), args: z.array(z.string()) })).default([]),
  /** Relative to the task's folder. */
  scripts: z.partialRecord(z.enum(['setup', 'verifier', 'cleanup', 'solution']), z.string()).default({}),
  expect: z.array(z.object({ pattern: z.string(), wanted: z.boolean() })).default([]),
  timeout: z.string().default('10m'),
  isolated: z.boolean().default(false),
  /** Whether pods must run. Undefined where the task does not say and its scripts show no sign of it. */
  node: z.boolean().optional(),
  usesJq: z.boolean().default(false),
  /** The matrix agent that the task asks for. */
  agent: z.string().optional(),
  skills: z.array(z.object({ name: z.string(), text: z.string() })).default([]),
  clis: z.array(frozenPath.extend({ name: z.string() })).default([]),
  cliExpect: z.array(cliExpectation).default([]),
});

export type OpsCase = z.infer<typeof opsCase>;
export type ScriptRole = keyof OpsCase['scripts'];
export type CliExpectation = z.infer<typeof cliExpectation>;
