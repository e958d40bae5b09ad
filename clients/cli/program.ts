import { existsSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Command } from 'commander';

const { version, description } = createRequire(import.meta.url)('retrial/package.json');

/** Each file in commands/, or in a kind's commands/cli/, adds its own commands, and loads what it needs only when one is run. */
export async function buildProgram(): Promise<Command> {
  const program = new Command('retrial')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureHelp({ sortSubcommands: true })
    .showHelpAfterError('Add --help to see the options.')
    .addHelpText('after', '\nStart with `retrial demo`, then `retrial init`.')
    .hook('preAction', async () => void (await import('../../kinds/index.js')))
    .exitOverride();
  const kinds = new URL('../../kinds/', import.meta.url);
  const folders = [
    new URL('commands/', import.meta.url),
    ...readdirSync(kinds).map((name) => new URL(`${name}/commands/cli/`, kinds)),
  ];
  const files = folders.filter(existsSync).flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => file.endsWith('.js'))
      .sort()
      .map((file) => new URL(file, folder)),
  );
  const modules: { register(program: Command): void }[] = await Promise.all(
    files.map((file) => import(file.href)),
  );
  for (const { register } of modules) register(program);
  return program;
}
