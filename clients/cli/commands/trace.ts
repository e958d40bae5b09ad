import type { Command } from 'commander';
import { positiveInt } from '../options.js';
import { print, printJson } from '../output.js';

interface Flags {
  json?: boolean;
  full?: boolean;
}

export function register(program: Command): void {
  program
    .command('trace')
    .description("Print one attempt's prompts, replies, tool calls and results")
    .argument('<run>')
    .argument('<case>')
    .argument('[variant]', 'needed where the run has several')
    .argument('[attempt]', 'from 1', positiveInt)
    .option('--full', 'shorten nothing')
    .option('--json', 'print the events as they are stored')
    .action(
      async (
        runId: string,
        id: string,
        variant: string | undefined,
        attempt: number | undefined,
        flags: Flags,
      ) => {
        const found = await (await import('../../sdk/trace.js')).trace(runId, { case: id, variant, attempt });
        if (flags.json) printJson(found);
        else print((await import('../../render/trace.js')).traceText(found, flags));
      },
    );
}
