import { z } from 'zod';
import { defineTool, type Tool, type ToolOutput } from '../../../../activities/attempt/tool.js';
import { fromRaw } from '../../../../adapters/git/git.js';
import type { Exit, RawPath, Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import type { Sighting } from '../../../../domain/trace/events.js';
import { argument, filePath, operand, repoPath } from './paths.js';
import { failureOf, runScript } from './script.js';

export function grepTool(sandbox: Sandbox, installed: readonly RawPath[]): Tool {
  return defineTool({
    name: 'grep',
    description: 'Lists the lines that match an extended regular expression, as path:line:text.',
    input: z.object({
      pattern: argument,
      path: filePath.optional().describe('A file or folder. The whole repository by default'),
      glob: argument.optional().describe('Only files with such a name, as in *.go'),
      ignoreCase: z.boolean().optional(),
    }),
    changesState: false,
    async run({ pattern, path = '.', glob, ignoreCase }, signal) {
      const named = glob ? ['-name', glob.split('/').at(-1) ?? ''] : [];
      const args = [withPosixDigits(pattern), ...projectFiles(sandbox, path, installed), ...named];
      const text = `pattern=$1; shift; find -H "$@" -type f -print0 |
        xargs -0 -r grep -nHIE${ignoreCase ? 'i' : ''} -e "$pattern" -- | cut -c 1-400`;
      return listing(await runScript(sandbox, { text, args }, signal), (line) => {
        const [, file, number] = /^(.+?):(\d+):/.exec(line) ?? [];
        return file ? [{ path: file, how: 'surfaced', lines: [Number(number), Number(number)] }] : [];
      });
    },
  });
}

/** Models write \d, which grep -E takes for the letter. Inside brackets the range needs none of its own. */
function withPosixDigits(pattern: string): string {
  return pattern.replace(/\\.|\[\^?\]?(?:\[:\w+:\]|(?!\[:\w+:\])[^\]])*\]/g, (part) =>
    part.replace(/(?<!\\)\\d/g, part.startsWith('[') ? '0-9' : '[0-9]'),
  );
}

export function findTool(sandbox: Sandbox, installed: readonly RawPath[]): Tool {
  return defineTool({
    name: 'find',
    description: 'Lists the files whose path matches a glob, such as *.py or pkg/**/store*.go.',
    input: z.object({
      pattern: argument,
      path: filePath.optional().describe('The folder to look in. The whole repository by default'),
    }),
    changesState: false,
    async run({ pattern, path = '.' }, signal) {
      // In find's -path, a * also matches slashes.
      const glob = pattern.replace(/^\.\//, '').replaceAll(/\*\*\/?/g, '*');
      const match = glob.includes('/') ? ['-path', `*/${glob}`] : ['-name', glob];
      const args = [...projectFiles(sandbox, path, installed), '!', '-type', 'd', ...match];
      const exit = await runScript(sandbox, { text: 'find "$@" -print | sort', args }, signal);
      return listing(exit, (line) => [{ path: line, how: 'surfaced' }]);
    },
  });
}

/**
 * The opening of a `find` that passes over what `setup` installed, whose matches would crowd the project's own out of
 * a result. An agent that names such a folder is shown it.
 */
function projectFiles(sandbox: Sandbox, path: string, installed: readonly RawPath[]): string[] {
  const [start, folder] = [operand(sandbox, path), repoPath(sandbox, path)];
  const prefix = folder === '.' ? '' : `${folder}/`;
  const skipped = installed
    .map(fromRaw)
    .filter((each) => each.startsWith(prefix))
    .map((each) => `${start}/${each.slice(prefix.length)}`.replace(/[\\*?[]/g, '\\$&'));
  return [
    start,
    '-name',
    '.git',
    '-prune',
    '-o',
    ...skipped.flatMap((each) => ['-path', each, '-prune', '-o']),
  ];
}

function listing(exit: Exit, sightingsIn: (line: string) => Sighting[]): ToolOutput {
  if (exit.killed || (exit.stdout === '' && exit.stderr !== '')) return failureOf(exit);
  const output = exit.stdout.replace(/^\.\//gm, '').trimEnd();
  if (output === '') return { output: 'Nothing matches.', seen: [] };
  return { output, cutBytes: exit.cutBytes || undefined, seen: output.split('\n').flatMap(sightingsIn) };
}
