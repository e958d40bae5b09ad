import { InvalidArgumentError } from 'commander';

export function share(text: string): number {
  const [, digits, percent] = /^\s*(\d*\.?\d+)\s*(%?)\s*$/.exec(text) ?? [];
  const value = Number(digits) / (percent ? 100 : 1);
  if (!(value <= 1)) throw new InvalidArgumentError('Expected a share from 0 to 1, such as 0.05 or 5%.');
  return value;
}
