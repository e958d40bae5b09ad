import { isAbsolute, relative } from 'node:path';
import { describeProblem, InputError, type Problem } from '../../domain/problems.js';

/** More than anyone reads. A file of the wrong sort would otherwise give one for each of its rows. */
const mostShown = 100;

/** A path as short as it can be said from where the user stands. */
export function shownPath(file: string): string {
  const near = relative(process.cwd(), file);
  return near.startsWith('..') || isAbsolute(near) ? file : near || '.';
}

/** Gathers problems, so that all are reported at once. */
export class ProblemList {
  readonly #problems = new Map<string, Problem>();
  /** What does not stop a load, but the user should look at. */
  readonly warnings = new Set<string>();

  /** Once it is full, looking for more only makes the user wait. */
  get full(): boolean {
    return this.#problems.size > mostShown;
  }

  get empty(): boolean {
    return this.#problems.size === 0;
  }

  add(problem: Problem): void {
    if (this.full) return;
    const shown = { ...problem, file: problem.file && shownPath(problem.file) };
    this.#problems.set(describeProblem(shown), shown);
  }

  warn({ file, fix, ...rest }: Problem): void {
    if (this.warnings.size < mostShown)
      this.warnings.add(`${describeProblem({ ...rest, file: file && shownPath(file) })}. ${fix}`);
  }

  /** Files in the order met, and each from top to bottom. */
  toError(): InputError {
    const all = [...this.#problems.values()].slice(0, mostShown);
    const files = all.map(({ file }) => file);
    all.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0));
    if (this.full) all.push({ message: `Stopped at ${mostShown} problems. Fix these and try again` });
    return new InputError(all);
  }

  throwIfAny(): void {
    if (!this.empty) throw this.toError();
  }
}
