import { z } from 'zod';
import { defineTool, type Tool } from '../../../../activities/attempt/tool.js';
import type { Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import { filePath, operand, repoPath } from './paths.js';
import { failureOf, maxToolBytes, needsFile, refusal, runScript } from './script.js';

const mostLines = 2000;

/** Prints the file's count of lines, the size of the lines asked for, and as much of them as fits. */
const text = `${needsFile}
grep -c '' "$1"
sed -n "$2" "$1" | wc -c
sed -n "$2" "$1" | head -c ${maxToolBytes}`;

export function readFileTool(sandbox: Sandbox): Tool {
  return defineTool({
    name: 'read_file',
    description: 'Shows a text file with line numbers. A long one comes in parts.',
    input: z.object({
      path: filePath,
      offset: z.int().min(0).optional().describe('The first line to show, from 1'),
      limit: z.int().min(1).optional().describe('How many lines'),
    }),
    changesState: false,
    async run({ path, offset, limit = mostLines }, signal) {
      const first = offset || 1;
      const last = first + Math.min(limit, mostLines) - 1;
      const args = [operand(sandbox, path), `${first},${last}p;${last}q`];
      const exit = await runScript(sandbox, { text, args, maxOutputBytes: 2 * maxToolBytes }, signal);
      if (exit.code !== 0) return failureOf(exit);
      if (exit.stdout.includes('\0')) return refusal(`${path} is a binary file.`);
      const [total = '', size = '', ...rest] = exit.stdout.split(/\r?\n/);
      const isCut = Number(size) > maxToolBytes;
      const lines = rest.length > 1 && (isCut || rest.at(-1) === '') ? rest.slice(0, -1) : rest;
      if (first > Number(total)) return { output: `${path} has ${total} lines.`, seen: [] };
      const end = first + lines.length - 1;
      const more = end < Number(total) ? [`[${total} lines in all. Go on with offset ${end + 1}.]`] : [];
      return {
        output: [...lines.map((line, at) => `${first + at}\t${line}`), ...more].join('\n'),
        cutBytes: isCut ? Math.max(Number(size) - Buffer.byteLength(lines.join('\n')), 1) : undefined,
        seen: [{ path: repoPath(sandbox, path), how: 'read', lines: [first, end] }],
      };
    },
  });
}
