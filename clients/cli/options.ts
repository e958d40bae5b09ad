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

const groups = {
  campaign: 'Run a suite on a schedule, and hear when it gets worse',
  import: 'Bring in cases or results from elsewhere',
  k8s: "Run Kubernetes tasks with k8s-ai-bench's flags",
};

/** A parent command that several files add subcommands to. */
export function group(program: Command, name: keyof typeof groups): Command {
  return (
    program.commands.find((command) => command.name() === name) ??
    program.command(name).description(groups[name])
  );
}

/** For a flag that can be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
