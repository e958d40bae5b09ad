import { type Command, InvalidArgumentError } from 'commander';
import { limits } from '../../../domain/limits.js';
import { InputError, messageOf } from '../../../domain/problems.js';
import type { ForkOptions } from '../../sdk/fork.js';
import { collect, positiveInt, positiveNumber } from '../options.js';

/** The prompts and skills are paths here, and texts in the SDK. */
type Flags = ForkOptions & { skill?: string[]; detach?: boolean; json?: boolean };

export function register(program: Command): void {
  program
    .command('fork')
    .description('Go on from a step of an attempt several times, with and without one change')
    .argument('<run>')
    .argument('<case>')
    .argument('<variant>')
    .argument('[attempt]', 'from 1, which is the default', positiveInt)
    .requiredOption('--at <n>', 'keep this many model calls, with their tool results', wholeNumber)
    .option('--say <text>', 'a message to the agent')
    .option('--model <provider/name>', "another model, or a name from the suite's models")
    .option('--system-prompt <file>', 'in place of the system prompt')
    .option('--task-prompt <file>', 'in place of the task. {{task}} stands for the case')
    .option('--skill <file>', 'added to the system prompt (repeatable)', collect)
    .option('--budget <name=value>', 'such as modelCalls=200 or time=20m (repeatable)', budgetEntry)
    .option('--tool-result <text>', "in place of the last kept tool call's output")
    .option('--attempts <n>', 'of each variant. 5 by default', positiveInt)
    .option('--id <run>', 'name the new run')
    .option('--concurrency <n>', 'attempts at once', positiveInt)
    .option('--max-usd <dollars>', 'pause once this much is spent', positiveNumber)
    .option('--detach', "leave the run to workers, and print the run's id")
    .option('--json', 'print JSON')
    .action(async (runId: string, id: string, variant: string, attempt: number | undefined, flags: Flags) => {
      const [{ openServices }, { prepareFork }, { startChild }] = await Promise.all([
        import('../../../adapters/services.js'),
        import('../../sdk/fork.js'),
        import('../run-and-report.js'),
      ]);
      const services = await openServices();
      const record = await prepareFork(
        services,
        { runId, case: id, variant, attempt },
        {
          ...flags,
          systemPrompt: flags.systemPrompt && (await read('--system-prompt', flags.systemPrompt)),
          taskPrompt: flags.taskPrompt && (await read('--task-prompt', flags.taskPrompt)),
          skills: flags.skill && (await Promise.all(flags.skill.map((file) => read('--skill', file)))),
        },
      );
      await startChild(services, record, flags);
    });
}

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text.trim())) throw new InvalidArgumentError('Expected a whole number from 0.');
  return Number(text);
}

function budgetEntry(text: string, earlier: object = {}): object {
  const [, name, value] = /^\s*(\w+)\s*=\s*(\S.*)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Expected NAME=VALUE, such as modelCalls=200.');
  return { ...earlier, [name]: Number.isNaN(Number(value)) ? value : Number(value) };
}

async function read(field: string, file: string): Promise<string> {
  const { readBytes, textOf } = await import('../../../adapters/suite-files/user-file.js');
  try {
    return textOf(await readBytes(file, limits.suiteFileBytes));
  } catch (error) {
    throw new InputError([{ field, message: `${file} ${messageOf(error)}` }]);
  }
}
