import { type Command, InvalidArgumentError } from 'commander';

export function positiveInt(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text.trim())) throw new InvalidArgumentError('Expected a whole number from 1.');
  return Number(text);
}

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!(Number.isFinite(value) && value > 0)) throw new InvalidArgumentError('Expected a number above 0.');
  return value;
}

/** A parent command that several files add subcommands to. */
export function group(program: Command, name: string, description: string): Command {
  return (
    program.commands.find((command) => command.name() === name) ??
    program.command(name).description(description)
  );
}
