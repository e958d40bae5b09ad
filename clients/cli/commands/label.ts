import type { Command } from 'commander';
import { InputError } from '../../../domain/problems.js';
import { positiveInt } from '../options.js';
import { print, printJson } from '../output.js';

interface Flags {
  by?: string;
  note?: string;
  clear?: boolean;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('label')
    .description("Overrule or confirm a failed attempt's tag")
    .argument('<run>')
    .argument('<case>')
    .argument('<variant>')
    .argument('<attempt>', 'from 1', positiveInt)
    .argument(
      '[tag]',
      "one of its kind's, such as over_claim, retrieval or wrong_answer. Any other lists them",
    )
    .option('--by <name>', 'your login name by default')
    .option('--note <text>', "why. Without it, an earlier label's note is kept")
    .option('--clear', 'take the label back')
    .option('--json', "print the attempt's result")
    .action(
      async (
        runId: string,
        id: string,
        variant: string,
        attempt: number,
        tag: string | undefined,
        flags: Flags,
      ) => {
        if (Boolean(flags.clear) === (tag !== undefined))
          throw new InputError('Give either a tag or --clear.');
        const { label } = await import('../../sdk/label.js');
        const result = await label({ runId, case: id, variant, attempt }, tag ?? null, flags);
        if (flags.json) return printJson(result);
        const { failure, label: given } = (await import('../../../domain/runs/labels.js')).tagsOf(result);
        print(
          `The rules say ${failure ?? 'nothing'}. ${given ? `You say ${given.tag}` : 'There is no label'}.`,
        );
      },
    );
}
