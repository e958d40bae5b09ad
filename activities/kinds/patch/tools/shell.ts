import { z } from 'zod';
import type { Workspace } from '../../../../adapters/sandbox/sandbox.js';
import { defineTool, type Tool } from '../../../attempt/tool.js';
import { argument } from './paths.js';
import { maxToolBytes } from './script.js';

/** Models write bash. One stream keeps errors in their place among the output. */
const launcher = 'exec 2>&1; command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"';

export function shellTool(workspace: Workspace, env: Record<string, string> | undefined): Tool {
  return defineTool({
    name: 'shell',
    description:
      "Runs a command in the repository's root. Files last between calls, and processes do not. There is no network.",
    input: z.object({ command: argument }),
    changesState: true,
    async run({ command }, signal) {
      const argv = ['sh', '-c', launcher, 'sh', command];
      const exit = await workspace.exec({ argv, env, signal, maxOutputBytes: maxToolBytes });
      const ending = exit.killed ? '[stopped]' : exit.code === 0 ? '' : `[exit status ${exit.code}]`;
      return {
        output: [exit.stdout.trimEnd(), ending].filter(Boolean).join('\n') || '[no output]',
        isError: exit.code !== 0,
        cutBytes: exit.cutBytes || undefined,
      };
    },
  });
}
