import { InvalidArgumentError, Option } from 'commander';

export function whereOption(): Option {
  return new Option('--where <label=value>', 'only the cases with this label (repeatable)').argParser(
    addFilter,
  );
}

function addFilter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, label, value] = /^\s*([^=]+?)\s*=\s*(.*?)\s*$/.exec(text) ?? [];
  if (label === undefined || value === undefined) throw new InvalidArgumentError('Expected LABEL=VALUE.');
  if (Object.hasOwn(earlier, label)) {
    throw new InvalidArgumentError('A case has one value for a label. To see several, use report --by.');
  }
  return { ...earlier, [label]: value };
}
