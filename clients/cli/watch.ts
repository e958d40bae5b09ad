/** What the commands that run attempts share: progress, Ctrl-C and the exit code. */
import { constants } from 'node:os';
import type { Report } from '../../domain/report/report.js';
import { oneLine, plural, printable } from '../../domain/report/text.js';
import type { FollowOptions } from '../sdk/follow.js';
import { gateExitCodes } from './gate-options.js';
import { say } from './output.js';
import { ProgressDisplay } from './progress.js';

export interface WatchOptions extends Required<FollowOptions> {
  progress(text: string): void;
}

/** Runs `work` with a progress display. An interrupt stops it, says how to resume, and exits. */
export async function watching<T>(work: (options: WatchOptions) => Promise<T>): Promise<T> {
  const display = new ProgressDisplay();
  const interrupted = new AbortController();
  const quit = (): never => process.exit(128 + constants.signals[interrupted.signal.reason as 'SIGINT']);
  const interrupt = (signal: NodeJS.Signals) => {
    const again = interrupted.signal.aborted;
    interrupted.abort(signal);
    display.close();
    if (again || display.runs.size === 0) quit();
    say('\nStopping. All that has finished is saved. To go on:');
    for (const runId of display.runs.keys()) say(`  retrial resume ${runId}`);
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    return await work({
      signal: interrupted.signal,
      onProgress: (progress) => display.update(progress),
      progress: (text) => say(oneLine(text)),
    });
  } finally {
    if (interrupted.signal.aborted) quit();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    display.close();
    for (const { runId, pause, tally } of display.runs.values()) {
      const raise = pause?.by === 'cap' ? ` --max-usd ${Math.ceil(tally.usd * 2)}` : '';
      if (pause)
        say(`${printable(pause.reason)}. The run is paused. To go on: retrial resume ${runId}${raise}`);
    }
  }
}

/** Exits with 1, and says why, unless every attempt was made and none ended in `error`. A run with a gate exits as that does. */
export function settleExitCode(report: Report): void {
  settleExitCodeAdvising(`retrial resume ${report.runId}`, report);
}

/** The same, where `retry` is the command that tries a finished run's errors again. */
export function settleExitCodeAdvising(retry: string, { runId, progress, variants, decision }: Report): void {
  if (decision) {
    process.exitCode = gateExitCodes[decision.verdict];
    return;
  }
  const errors = variants.reduce((sum, variant) => sum + variant.errors, 0);
  const { ending } = progress;
  if (errors === 0 && progress.missing === 0 && ending?.state === 'finished') return;
  process.exitCode = 1;
  if (ending && ending.state !== 'finished') {
    say(`The run was ${ending.state}. ${printable(ending.reason ?? '')}\nTo go on: retrial resume ${runId}`);
  } else if (ending) {
    const said = [
      errors > 0 && `${plural(errors, 'attempt')} ended in error.`,
      progress.missing > 0 && `${plural(progress.missing, 'attempt')} left no result.`,
    ];
    say(`${said.filter(Boolean).join(' ')} To try again: ${retry}`);
  }
}
