import { z } from 'zod';
import { withTimeLimit } from '../../../adapters/programs/time-limit.js';
import { toMs } from '../../../domain/suite/fields.js';
import { defineTool, type Tool } from '../../attempt/tool.js';
import type { Stage } from '../case-kind.js';

const maxOutputBytes = 32_000;

export function shellTool(exec: Stage['exec'], limit: string): Tool {
  return defineTool({
    name: 'shell',
    description: `Runs a bash command, with kubectl at hand. Files last between calls, and processes do not. A command is stopped after ${limit}.`,
    input: z.object({ command: z.string().min(1).max(30_000) }),
    changesState: true,
    async run({ command }, signal) {
      const { stdout, stderr, code, killed, cutBytes } = await withTimeLimit(toMs(limit), signal, (limited) =>
        exec({ argv: ['bash', '-c', `exec 2>&1; ${command}`], signal: limited, maxOutputBytes }),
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
