import { z } from 'zod';
import { withTimeLimit } from '../../adapters/programs/time-limit.js';
import { toMs } from '../../domain/suite/fields.js';
import type { CommandRunner } from './environment.js';
import { defineTool, type Tool } from './tool.js';

const maxOutputBytes = 32_000;

/** Models write bash. One stream keeps errors in their place among the output. */
const launcher = 'exec 2>&1; command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"';

const command = z
  .string()
  .min(1)
  .max(30_000)
  .refine((text) => !text.includes('\0'), 'NUL characters are not allowed');

/** `purpose` opens the description. `limit` is the variant's `commandTimeout`. */
export function shellTool(purpose: string, { exec, endProcesses }: CommandRunner, limit: string): Tool {
  const lasting = endProcesses
    ? 'Files and background processes last between calls, but each call is a new shell.'
    : 'Files last between calls, and processes do not.';
  return defineTool({
    name: 'shell',
    description: `${purpose} ${lasting} A command is stopped after ${limit}.`,
    input: z.object({ command }),
    changesState: true,
    async run({ command }, signal) {
      const { stdout, stderr, code, killed, cutBytes } = await withTimeLimit(toMs(limit), signal, (limited) =>
        exec({ argv: ['sh', '-c', launcher, 'sh', command], signal: limited, maxOutputBytes }),
      );
      const stopped = signal.aborted ? '[stopped]' : `[stopped after ${limit}]`;
      const ending = killed ? stopped : code === 0 ? '' : `[exit status ${code}]`;
      return {
        output: [stdout.trimEnd(), stderr.trimEnd(), ending].filter(Boolean).join('\n') || '[no output]',
        isError: code !== 0,
        cutBytes: cutBytes || undefined,
      };
    },
  });
}
