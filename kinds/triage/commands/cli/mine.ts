import type { Command } from 'commander';
import { positiveInt, positiveNumber } from '../../../../clients/cli/options.js';
import { print, printJson, say } from '../../../../clients/cli/output.js';
import type { Mined } from '../mine.js';

interface Flags {
  model: string;
  out: string;
  limit?: number;
  maxUsd?: number;
  id?: string;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('mine')
    .description("Turn a suite's past threads into triage cards, checked against its sources")
    .argument('<suite>')
    .requiredOption('--model <provider/name>', "or one of the suite's models. Not the one under test")
    .requiredOption('--out <file>', 'the YAML file to add the cards to')
    .option('--limit <n>', 'only the newest n threads that have no card', positiveInt)
    .option('--max-usd <dollars>', 'stop once this much is spent', positiveNumber)
    .option('--id <name>', 'a new one asks the model afresh, where the same one goes on')
    .option('--json', 'print JSON')
    .action(async (suite: string, flags: Flags) => {
      const { mine } = await import('../mine.js');
      const mined = await mine(suite, {
        ...flags,
        onProgress: (done, all) => say(`${done} of ${all} threads`),
      });
      if (flags.json) printJson(mined);
      else print(await minedText(mined, flags.out));
      if (!mined.stopped && !mined.rejected.some(({ reason }) => reason === 'error')) return;
      process.exitCode = 1;
      const { oneLine } = await import('../../../../domain/report/text.js');
      const why = mined.stopped
        ? `Mining stopped early. ${oneLine(mined.stopped, 400)}`
        : 'Some threads ended in error';
      say(`${why}. Run the command again to go on.`);
    });
}

async function minedText({ cards, rejected, usage }: Mined, out: string): Promise<string> {
  const { formatTokens, formatUsd, oneLine, plural } = await import('../../../../domain/report/text.js');
  return [
    ...rejected.map(({ thread, reason, detail }) => oneLine(`${thread}: ${reason}: ${detail}`, 400)),
    `Added ${plural(cards.length, 'card')} to ${out}, and rejected ${plural(rejected.length, 'thread')}.`,
    `Tokens: ${formatTokens(usage.input + usage.output)}. Cost: ${formatUsd(usage.usd)}.`,
  ].join('\n');
}
