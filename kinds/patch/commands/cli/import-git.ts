import type { Command } from 'commander';
import { group, positiveInt } from '../../../../clients/cli/options.js';
import { print, printJson, say } from '../../../../clients/cli/output.js';
import type { GitImport, ImportGitOptions } from '../import-git.js';

type Flags = ImportGitOptions & { mount?: string[]; json?: boolean };

/** Most commits are left out for these, so they are counted, and listed only in left-out.txt. */
const neverTried = ['no_tests', 'no_code', 'in_pull_request'];

export function register(program: Command): void {
  group(program, 'import')
    .command('git')
    .description("Make a suite of proven patch cases from a repository's history")
    .argument('<repo>', 'the folder of a clone')
    .requiredOption('--out <folder>', 'where to write suite.yaml and the cases')
    .option('--test <command>', "runs the tests. By default, what the repository's files suggest")
    .option('--setup <command>', "installs dependencies, with the network. Suggested too, and '' for none")
    .option(
      '--mount <folder>',
      'a folder that the commands need (repeatable)',
      (folder, earlier: string[] = []) => [...earlier, folder],
    )
    .option('--range <a..b>', 'only these commits')
    .option('--limit <n>', 'stop at the newest n cases', positiveInt)
    .option('--model <provider/name>', 'writes the issue where a commit links none')
    .option(
      '--runs <n>',
      'how often to run the tests of each commit, to find flaky ones (5 by default)',
      positiveInt,
    )
    .option('--concurrency <n>', 'how many commits to prove at once', positiveInt)
    .option('--json', 'print JSON')
    .action(async (repo: string, flags: Flags) => {
      const { importGit } = await import('../import-git.js');
      const { printable } = await import('../../../../domain/report/text.js');
      const progress = (text: string) => say(printable(text));
      const imported = await importGit(repo, { ...flags, mounts: flags.mount, progress });
      if (flags.json) printJson(imported);
      else print(await importedText(imported, flags));
      if (imported.stopped) progress(`The import stopped early. ${imported.stopped.detail}`);
      if (imported.cases.length === 0) say('No commit gave a case, so there is no suite.');
      if (imported.cases.length === 0 || imported.stopped?.reason === 'model') process.exitCode = 1;
    });
}

async function importedText({ suite, cases, leftOut, usd }: GitImport, { model }: Flags): Promise<string> {
  const { formatUsd, plural } = await import('../../../../domain/report/text.js');
  const { leftOutLine } = await import('../import-git.js');
  const tried = leftOut.filter(({ reason }) => !neverTried.includes(reason));
  const count = (reason: string) => leftOut.filter((each) => each.reason === reason).length;
  const added = cases.filter(({ kept }) => !kept).length;
  return [
    ...tried.map(leftOutLine),
    `Left out ${plural(leftOut.length, 'commit')}, each listed in left-out.txt: ${count('no_code')} with no code, ` +
      `${count('no_tests')} with no tests, ${count('in_pull_request')} within a pull request, and ${tried.length} above.`,
    ...(model ? [`The model cost ${formatUsd(usd)}.`] : []),
    ...(cases.length > 0 ? [`${plural(cases.length, 'case')}, ${added} of them new, in ${suite}`] : []),
  ].join('\n');
}
