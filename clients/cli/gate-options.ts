/** The gate's flags and exit codes, which `compare`, `run` and `campaign create` share. */
import { InvalidArgumentError, Option } from 'commander';
import type { Gate, GateRules } from '../../domain/report/gate-rules.js';

export type GateFlags = Partial<GateRules>;

export const gateExitCodes: Record<Gate['verdict'], number> = { pass: 0, regression: 3, inconclusive: 4 };

/** A score's margin may be over 1, so a command that takes `--score` checks the margin once it knows. */
export function gateOptions({ takesScore = false } = {}): Option[] {
  return [
    new Option('--margin <share>', 'the drop in pass rate that the gate tolerates (default: 0.05)').argParser(
      takesScore ? amount : share,
    ),
    new Option(
      '--max-errors <share>',
      'the share of attempts or cases that it allows no score (default: 0.1)',
    ).argParser(share),
    new Option(
      '--max-cost-increase <share>',
      'how much dearer it allows an attempt to be, such as 20%',
    ).argParser(increase),
    new Option('--max-time-increase <share>', 'how much slower it allows an attempt to be').argParser(
      increase,
    ),
  ];
}

/** Takes the gate's flags out of a command's. `rules` is undefined where none was given. */
export function splitGateFlags<Flags extends GateFlags>(
  flags: Flags,
): { rules?: GateFlags; rest: Omit<Flags, keyof GateFlags> } {
  const { margin, maxErrors, maxCostIncrease, maxTimeIncrease, ...rest } = flags;
  const rules = { margin, maxErrors, maxCostIncrease, maxTimeIncrease };
  return { rules: Object.values(rules).some((rule) => rule !== undefined) ? rules : undefined, rest };
}

function share(text: string): number {
  const value = shareIn(text);
  if (!(value <= 1)) throw new InvalidArgumentError('Expected a share from 0 to 1, such as 0.05 or 5%.');
  return value;
}

function amount(text: string): number {
  return shareIn(text) > 1 ? shareIn(text) : share(text);
}

/** A bare 1.5 or 20 could mean a factor or a percentage, so past 1 it takes a percent sign. */
function increase(text: string): number {
  const value = shareIn(text.replace(/^\s*\+/, ''));
  if (value <= 1 || (value > 1 && text.includes('%'))) return value;
  throw new InvalidArgumentError('Expected an increase such as 0.2, 20% or 150%.');
}

function shareIn(text: string): number {
  const [, digits, percent] = /^\s*(\d*\.?\d+)\s*(%?)\s*$/.exec(text) ?? [];
  return Number(digits) / (percent ? 100 : 1);
}
