import { SingleBar } from 'cli-progress';
import { formatMs, formatNumber, formatUsd, oneLine, plural } from '../../domain/report/text.js';
import { doneOf } from '../../domain/runs/status.js';
import type { Progress } from '../sdk/follow.js';
import { say } from './output.js';

const plainLineEveryMs = 5000;

/** Shows runs under way on stderr: as one bar on a terminal, and otherwise as plain lines. */
export class ProgressDisplay {
  readonly runs = new Map<string, Progress>();
  readonly #drawsBar = process.stderr.isTTY && process.env.TERM !== 'dumb';
  #bar: SingleBar | undefined;
  #printed = { counts: '', doing: '', at: 0 };
  #closed = false;

  update(progress: Progress): void {
    if (this.#closed) return;
    if (!this.runs.has(progress.runId)) {
      this.#clearBar();
      say(`Run ${progress.runId}${progress.uiUrl ? `\nTemporal UI: ${progress.uiUrl}` : ''}`);
    }
    this.runs.set(progress.runId, progress);
    const all = combined([...this.runs.values()]);
    if (all.planned === 0 && !all.doing) return;
    if (this.#drawsBar) this.#draw(all);
    else if (Date.now() - this.#printed.at >= plainLineEveryMs || (all.doing && !this.#printed.doing))
      this.#print(all);
  }

  /** Leaves the last counts as a line. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#clearBar();
    const all = combined([...this.runs.values()]);
    if (all.planned > 0) this.#print({ ...all, left: '', doing: '' });
  }

  #draw({ planned, done, counts, left, doing }: Combined): void {
    const text = [counts + left, doing].filter(Boolean).join(' | ');
    // Not a template of the bar's own, in which braces in a provider's message would mean something.
    this.#bar ??= new SingleBar({
      stream: process.stderr,
      clearOnComplete: true,
      format: (_, { progress }, payload) =>
        `${'█'.repeat(Math.round(progress * 20)).padEnd(20, '░')} ${payload.text}`,
    });
    if (!this.#bar.isActive) this.#bar.start(planned, done, { text });
    this.#bar.setTotal(Math.max(planned, 1));
    this.#bar.update(done, { text });
  }

  #print({ counts, left, doing }: Combined): void {
    if (counts === this.#printed.counts && (doing === this.#printed.doing || this.#closed)) return;
    this.#printed = { counts, doing, at: Date.now() };
    say([counts + left, doing].filter(Boolean).join(' | '));
  }

  #clearBar(): void {
    this.#bar?.stop();
  }
}

type Combined = ReturnType<typeof combined>;

function combined(runs: Progress[]) {
  const sum = (of: (run: Progress) => number) => runs.reduce((total, run) => total + of(run), 0);
  const [planned, done] = [sum(({ tally }) => tally.planned), sum(({ tally }) => doneOf(tally))];
  const errors = sum(({ tally }) => tally.error);
  const leftMs = Math.max(0, ...runs.map((run) => run.timeLeftMs ?? 0));
  const counts = [
    `${formatNumber(done)}/${formatNumber(planned)} attempts`,
    `${formatNumber(sum(({ tally }) => tally.pass))} passed`,
    errors > 0 && plural(errors, 'error'),
    `${formatUsd(sum(({ tally }) => tally.usd))} spent`,
  ];
  return {
    planned,
    done,
    counts: counts.filter(Boolean).join(', '),
    left: leftMs > 0 ? `, about ${formatMs(Math.ceil(leftMs / 1000) * 1000)} left` : '',
    doing: oneLine(runs.flatMap(({ pause, doing }) => [pause?.reason ?? [], doing].flat()).join('; '), 300),
  };
}
