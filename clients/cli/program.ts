import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Command } from 'commander';

const { version, description } = createRequire(import.meta.url)('retrial/package.json');

/** Each file in commands/ adds its own commands, and loads what it needs only when one is run. */
export async function buildProgram(): Promise<Command> {
  const program = new Command('retrial')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureHelp({ sortSubcommands: true })
    .showHelpAfterError('Add --help to see the options.')
    .addHelpText('after', '\nStart with `retrial demo`, then `retrial init`.')
    .exitOverride();
  const folder = new URL('commands/', import.meta.url);
  const files = readdirSync(folder).filter((file) => file.endsWith('.js'));
  const modules: { register(program: Command): void }[] = await Promise.all(
    files.sort().map((file) => import(new URL(file, folder).href)),
  );
  for (const { register } of modules) register(program);
  return program;
}
