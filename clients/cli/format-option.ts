import { Option } from 'commander';

/** `--format`, offering whatever a table of formats holds. */
export function formatOption(formats: object, usual: string): Option {
  return new Option('--format <format>', 'what to write').choices(Object.keys(formats)).default(usual);
}

export function jsonOption(): Option {
  return new Option('--json', 'the same as --format json').conflicts('format');
}
