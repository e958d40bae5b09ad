import { z } from 'zod';
import { defineTool, type Tool } from '../../../../activities/attempt/tool.js';
import type { Exit, Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import { asShown, keepingBytes } from './keep-bytes.js';
import { filePath, operand } from './paths.js';
import { failureOf, needsFile, refusal, runScript } from './script.js';

const largestEdited = 16 * 2 ** 20;

function writeInside(
  sandbox: Sandbox,
  path: string,
  content: Uint8Array,
  signal: AbortSignal,
): Promise<Exit> {
  const text = 'mkdir -p "$(dirname "$1")" && cat > "$1"';
  return runScript(sandbox, { text, args: [operand(sandbox, path)], stdin: content }, signal);
}

/** The file is `stdout`, in base64, since bytes that are not UTF-8 must come back as they were. */
function readInside(sandbox: Sandbox, path: string, signal: AbortSignal): Promise<Exit> {
  const script = { text: `${needsFile}; base64 < "$1"`, args: [operand(sandbox, path)] };
  return runScript(sandbox, { ...script, maxOutputBytes: largestEdited * 1.4 }, signal);
}

export function writeFileTool(sandbox: Sandbox): Tool {
  return defineTool({
    name: 'write_file',
    description: 'Creates a file, or replaces all of one.',
    input: z.object({ path: filePath, content: z.string() }),
    changesState: true,
    async run({ path, content }, signal) {
      const read = await readInside(sandbox, path, signal);
      const file = Buffer.from(read.code === 0 && read.cutBytes === 0 ? read.stdout : '', 'base64');
      const exit = await writeInside(sandbox, path, keepingBytes(file, endingAs(file, content)), signal);
      return exit.code === 0 ? { output: `Wrote ${path}.`, seen: [] } : failureOf(exit);
    },
  });
}

export function editFileTool(sandbox: Sandbox): Tool {
  return defineTool({
    name: 'edit_file',
    description:
      'Replaces text in a file. Give the old text exactly, with no line numbers, and enough to be unique.',
    input: z.object({
      path: filePath,
      old: z.string().min(1),
      new: z.string(),
      all: z.boolean().optional().describe('Replace every occurrence'),
    }),
    changesState: true,
    async run({ path, all, ...edit }, signal) {
      const read = await readInside(sandbox, path, signal);
      if (read.code !== 0) return failureOf(read);
      if (read.cutBytes > 0) return refusal(`${path} is too large to edit.`);
      const file = Buffer.from(read.stdout, 'base64');
      // An agent that names the CRs has seen them through the shell, and means them.
      const meansEndings = edit.old.includes('\r') && file.includes(edit.old);
      const spell = (text: string) => (meansEndings ? text : text.replaceAll('\r\n', '\n'));
      const parts = (meansEndings ? file.toString() : asShown(file)).split(spell(edit.old));
      if (parts.length === 1)
        return refusal(`${path} does not hold the old text. Mind its spaces and indentation.`);
      if (parts.length > 2 && !all) {
        return refusal(
          `The old text occurs ${parts.length - 1} times in ${path}. Give more of it, or set all.`,
        );
      }
      const exit = await writeInside(
        sandbox,
        path,
        keepingBytes(file, parts.join(spell(edit.new)), meansEndings),
        signal,
      );
      return exit.code === 0 ? { output: `Edited ${path}.`, seen: [] } : failureOf(exit);
    },
  });
}

/** `read_file` does not show that a last line has no line break, so one that is written back unchanged gets none. */
function endingAs(file: Buffer, content: string): string {
  const shown = asShown(file);
  const last = shown.slice(shown.lastIndexOf('\n') + 1);
  const isKept = last !== '' && `\n${content}`.endsWith(`\n${last}\n`) && content !== `${shown}\n`;
  return isKept ? content.slice(0, -1) : content;
}
