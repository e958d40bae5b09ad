/** task.yaml, as k8s-ai-bench defines it. */
import { RE2JS } from 're2js';
import { z } from 'zod';
import { messageOf } from '../../../domain/problems.js';
import { duration, labels, path } from '../../../domain/suite/fields.js';
import { flag } from './go-yaml.js';

const pattern = z.string().superRefine((text, context) => {
  try {
    RE2JS.compile(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is not an RE2 pattern: ${messageOf(error)}` });
  }
});

const step = z
  .object({
    prompt: z.string().optional(),
    promptFile: path.optional(),
    args: z.array(z.string()).default([]).describe('Added to the arguments of a direct-cli agent'),
  })
  .refine((each) => !(each.prompt && each.promptFile), 'has both prompt and promptFile. Keep one')
  .refine((each) => each.prompt?.trim() || each.promptFile, 'needs a prompt or a promptFile');

const expectation = z
  .object({ contains: pattern.optional(), notContains: pattern.optional() })
  .refine((each) => each.contains || each.notContains, 'needs contains or notContains');

/** A wrapper under one of these names would stand in the way of the scripts and of itself. */
const reserved = ['bash', 'sh', 'zsh', 'python', 'python3', 'node', 'kubectl', 'helm', 'go'];

const cliName = z
  .string()
  .regex(/^\w[\w.+-]*$/, 'expected the name of a command, with no folder or space')
  .refine((name) => !reserved.includes(name), `these names cannot be wrapped: ${reserved.join(', ')}`);

export const writtenTask = z
  .object({
    script: z.array(step).min(1),
    setup: path.optional(),
    verifier: path.optional().describe('Passes with exit status 0'),
    cleanup: path.optional(),
    solution: path.optional().describe('solution.sh or solution.ps1 by default'),
    expect: z.array(expectation).default([]),
    timeout: duration.optional().describe('For each of setup, agent and verifier. 10m by default'),
    isolation: z.literal('cluster').optional(),
    node: flag.optional().describe('Whether pods must run. Told from the scripts by default'),
    disabled: flag.optional(),
    difficulty: z.string().optional(),
    labels: labels.default({}),
    agent: z.string().optional().describe('An agent of the matrix file'),
    skills: z.array(path).default([]),
    clis: z.array(z.object({ name: cliName, path, required: flag.optional() })).default([]),
    cliExpect: z
      .array(
        z.object({
          name: z.string(),
          required: flag.default(false),
          argvContains: z.array(z.string()).default([]),
        }),
      )
      .default([]),
  })
  .refine((task) => task.verifier || task.expect.length > 0, {
    path: ['verifier'],
    error: 'a task needs a verifier or an expect, or no attempt could pass',
  });

export type WrittenTask = z.infer<typeof writtenTask>;
