import type { Case } from '../../domain/kinds.js';
import type { CaseReader, Entry, LoadContext } from './case-reader.js';
import type { Found } from './find-cases.js';
import type { KindFormat } from './formats.js';
import { type ProblemList, shownPath } from './problem-list.js';

/** The readers of one load, each made when the first case of its kind is met. */
export class CaseReaders {
  readonly #readers = new Map<KindFormat, CaseReader>();
  readonly #places = new Map<string, Entry>();

  constructor(
    private readonly context: LoadContext,
    private readonly problems: ProblemList,
  ) {}

  /** Of all the cases read, selected or not. */
  get ids(): string[] {
    return [...this.#places.keys()];
  }

  /** Checks every case, and gives the selected ones. */
  async read(found: Found[]): Promise<Case[]> {
    const cases: Case[] = [];
    for (const { entry, format } of found) {
      if (this.problems.full) break;
      this.context.mounts.answer(entry.file, 'which holds a case');
      const reader = this.#readers.get(format) ?? format.reader(this.context);
      this.#readers.set(format, reader);
      const testCase = await reader.read(entry);
      const id = testCase?.id ?? entry.value.id;
      if (typeof id === 'string' && this.#isNew(id, entry) && testCase) cases.push(testCase);
    }
    return cases.filter(({ id }) => this.context.selects(id));
  }

  #isNew(id: string, entry: Entry): boolean {
    const first = this.#places.get(id);
    if (!first) return Boolean(this.#places.set(id, entry));
    const key = Object.keys(entry.value).find((each) => entry.value[each] === id);
    const message = `"${id}" is already the id of the case at ${shownPath(first.file)}:${first.line}`;
    entry.problem(key ? [key] : [], message, 'Give each case its own id');
    return false;
  }

  /** Lets each kind finish its cases, and keeps their order. */
  async finish(cases: Case[]): Promise<Case[]> {
    const finished: Case[][] = [];
    for (const [{ kind }, reader] of this.#readers) {
      const own = cases.filter((testCase) => testCase.kind === kind);
      if (own.length > 0) finished.push((await reader.finish?.(own)) ?? own);
    }
    const places = new Map(cases.map(({ id }, at) => [id, at]));
    return finished.flat().sort((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
  }
}
