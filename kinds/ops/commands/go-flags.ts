/** k8s-ai-bench's flags are Go's: `-name` is `--name`, and a boolean may be written `--name=false`. */
import { Command, InvalidArgumentError, Option } from 'commander';

export function withGoFlags(command: Command): Command {
  const isLong = (arg: string): boolean =>
    command.options.some(({ long }) => long === `-${arg.split('=')[0]}`);
  command.parseOptions = (args) =>
    Command.prototype.parseOptions.call(
      command,
      args.map((arg) => (isLong(arg) ? `-${arg}` : arg)),
    );
  return command;
}

export function goBoolean(name: string, description: string, usual: boolean): Option {
  return new Option(`--${name} [bool]`, description).default(usual).argParser((text) => {
    if (/^(1|t|true|0|f|false)$/i.test(text)) return /^[1t]/i.test(text);
    throw new InvalidArgumentError('Expected true or false.');
  });
}
