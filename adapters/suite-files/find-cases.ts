/** Sorts what `cases` leads to into cases of each kind and files that only lie among them. */
import { existsSync } from 'node:fs';
import { basename, dirname, relative, sep } from 'node:path';
import { limits } from '../../domain/limits.js';
import { type CaseSource, caseSources, identityOf } from './case-files.js';
import type { LoadContext } from './case-reader.js';
import { Claims } from './claims.js';
import { csvFile, type FileEntry, notMapping, reported, type Scan, scanFile } from './entry.js';
import { type KindFormat, type Recognition, recognise } from './formats.js';
import type { ProblemList } from './problem-list.js';

export interface Found {
  entry: FileEntry;
  format: KindFormat;
}

interface Candidate extends Scan {
  file: string;
  recognitions: (Recognition | undefined)[];
  role: 'cases' | 'suite' | 'other';
}

const tableFile = /\.(jsonl|ndjson|parquet|[ct]sv)$/i;

export class CaseFinder {
  readonly #claims = new Claims();
  readonly #candidates = new Map<string, Candidate>();
  /** The format that takes rows that are no kind's own, if the suite has one do so. */
  readonly #ofRows: { format: KindFormat; columns: string[] } | undefined;
  #entries = 0;

  constructor(
    private readonly context: LoadContext,
    private readonly formats: KindFormat[],
    private readonly problems: ProblemList,
  ) {
    [this.#ofRows] = formats.flatMap((format) => {
      const columns = format.columnsOfRows?.(context.suite);
      return columns ? [{ format, columns }] : [];
    });
  }

  /** The cases in the order of `cases`, each once however many paths lead to it. */
  async find(): Promise<Found[]> {
    const { suite, suiteEntry, services } = this.context;
    for (const own of [services.home, services.store.location]) this.#claims.add(own, '');
    this.#claims.addNamedBy(suiteEntry);
    const seals = this.formats.flatMap(({ sealingFile }) => sealingFile ?? []);
    const sources = await caseSources(suite.cases, suiteEntry, seals);
    for (const source of sources) await this.#examine(source);
    const chosen = new Set(sources.flatMap((source) => this.#choose(source)));
    this.#noteSkipped(sources, chosen);
    const distinct = new Map<string, Candidate>();
    for (const candidate of chosen) distinct.set(await identityOf(candidate.file), candidate);
    return [...distinct.values()].flatMap((candidate) => this.#casesIn(candidate));
  }

  /**
   * Files nearer the top are read first: they often name deeper files as their fixtures, which then need not be
   * read.
   */
  async #examine({ files, root }: CaseSource): Promise<void> {
    for (const file of files.toSorted((a, b) => a.split(sep).length - b.split(sep).length)) {
      if (this.#candidates.has(file) || this.#isHidden(file, root)) continue;
      const scan = await scanFile(file, this.problems, { columns: this.#ofRows?.columns });
      const candidate = this.#classify(file, scan, root === undefined);
      this.#candidates.set(file, candidate);
      if (candidate.role !== 'other') this.#claimFor(candidate);
      if (candidate.role === 'cases') this.#count(candidate.entries.length);
    }
  }

  #isHidden(file: string, root: string | undefined): boolean {
    if (root === undefined) return false;
    // 0.1.0 read no Parquet, so its suites keep a JSONL copy beside such a file.
    if (file.endsWith('.parquet') && existsSync(file.replace(/parquet$/, 'jsonl'))) return true;
    return this.#claims.cover(file, root) || (csvFile.test(file) && !this.#ofRows);
  }

  #classify(file: string, scan: Scan, isNamed: boolean): Candidate {
    const keys = scan.entries.map(({ value }) => Object.keys(value));
    if (keys[0]?.includes('variants')) return { ...scan, file, recognitions: [], role: 'suite' };
    const recognitions = keys.map((each) => this.#recognise(each, file, isNamed));
    // A file that does not parse may be a case with a slip in it.
    const isBroken = scan.faults.some(({ message }) => message !== notMapping);
    const role = isBroken || recognitions.some((each) => each?.certain) ? 'cases' : 'other';
    return { ...scan, file, recognitions, role };
  }

  #recognise(keys: string[], file: string, isNamed: boolean): Recognition | undefined {
    const own = csvFile.test(file) ? undefined : recognise(keys, basename(file), this.formats);
    const isRow = !own?.exact && (tableFile.test(file) || (isNamed && (!own || /\.json$/i.test(file))));
    return isRow && this.#ofRows ? { format: this.#ofRows.format, certain: true, exact: false } : own;
  }

  #claimFor({ file, entries, recognitions }: Candidate): void {
    for (const entry of entries) this.#claims.addNamedBy(entry);
    const owners = recognitions[0] ? [recognitions[0].format] : this.formats;
    if (owners.some(({ folderFile }) => folderFile === basename(file))) this.#claims.add(dirname(file), file);
  }

  #count(entries: number): void {
    this.#entries += entries;
    if (this.#entries <= limits.cases) return;
    this.context.suiteEntry.problem(
      ['cases'],
      `more than the limit of ${limits.cases} cases`,
      'Split the suite',
    );
    throw this.problems.toError();
  }

  #visible({ files, root }: CaseSource): Candidate[] {
    return files.flatMap((file) => (this.#isHidden(file, root) ? [] : (this.#candidates.get(file) ?? [])));
  }

  #choose(source: CaseSource): Candidate[] {
    const chosen = this.#visible(source).filter(
      ({ role }) => role === 'cases' || (role === 'other' && !source.root),
    );
    if (!chosen.some(({ entries, faults }) => entries.length + faults.length > 0)) {
      this.context.suiteEntry.problem(
        source.field,
        `${source.written} holds no cases`,
        this.#whatCasesHave(),
      );
    }
    return chosen;
  }

  #noteSkipped(sources: CaseSource[], chosen: Set<Candidate>): void {
    const skipped = [...new Set(sources.flatMap((source) => this.#visible(source)))]
      .filter((candidate) => candidate.role === 'other' && !chosen.has(candidate))
      .map(({ file }) => relative(this.context.suite.folder, file));
    if (skipped.length === 0) return;
    const more = skipped.length > 5 ? ` and ${skipped.length - 5} more` : '';
    this.context.caveat(`Left out, having none of a case's keys: ${skipped.slice(0, 5).join(', ')}${more}.`);
  }

  #casesIn(candidate: Candidate): Found[] {
    const hasCases = candidate.recognitions.some(Boolean);
    return reported(candidate, this.problems).flatMap((entry, at) => {
      const format = candidate.recognitions[at]?.format;
      if (!format && (hasCases || at === 0))
        entry.problem([], 'is not a case of any kind', this.#whatCasesHave());
      return format ? [{ entry, format }] : [];
    });
  }

  #whatCasesHave(): string {
    const kinds = this.formats.map(
      ({ kind, identifyingKeys }) => `${kind} (${identifyingKeys.slice(0, 3).join(', ')})`,
    );
    return `A case is in a YAML, JSON, JSONL or Parquet file, with the keys of its kind: ${kinds.join('; ')}. Other rows, and CSV, need a "template" in the suite`;
  }
}
