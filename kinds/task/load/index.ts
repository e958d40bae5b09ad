import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { sha256 } from '../../../adapters/store/keys.js';
import type {
  CaseFormat,
  CaseReader,
  Entry,
  LoadContext,
} from '../../../adapters/suite-files/case-reader.js';
import { shownPath } from '../../../adapters/suite-files/problem-list.js';
import { messageOf } from '../../../domain/problems.js';
import { didYouMean } from '../../../domain/suite/suggest.js';
import { hasGraderProgram, type TaskCase } from '../schema/case.js';
import { HarborReader, harborFile } from './harbor/index.js';
import { CheckReader, type Origin } from './read-checks.js';
import { cellOf, columnsIn, fill } from './template.js';
import { writtenTask } from './written-task.js';

export const taskFormat: CaseFormat<TaskCase> = {
  identifyingKeys: ['prompt', 'expect'],
  hasCommonKeys: true,
  sealingFile: harborFile,
  written: writtenTask,
  columnsOfRows: ({ template }) => template && columnsIn(template),
  reader: (context) => new TaskReader(context),
};

class TaskReader implements CaseReader<TaskCase> {
  readonly #checks: CheckReader;
  readonly #harbor: HarborReader;
  readonly #columns: string[];
  readonly #folders = new Map<string, string | undefined>();
  readonly #timesAsked = new Map<string, number>();
  /** What has been said once, and would be the same for every row. */
  readonly #said = new Set<string>();

  constructor(private readonly context: LoadContext) {
    this.#checks = new CheckReader(context);
    this.#harbor = new HarborReader(context);
    this.#columns = columnsIn(context.suite.template);
  }

  async read(entry: Entry): Promise<TaskCase | undefined> {
    if (basename(entry.file) === harborFile) return this.#harbor.read(entry);
    const { suite, suiteEntry } = this.context;
    const { template } = suite;
    const isOwn = 'prompt' in entry.value && typeof entry.value.expect === 'object';
    if (!template || isOwn) return this.#readTask({ entry, owner: entry, ownerField: [] });
    if (!this.#hasColumns(entry)) return undefined;
    const filled = fill(
      { id: cellOf(entry.value, 'id') === undefined ? undefined : '{{id}}', ...template },
      entry.value,
    );
    const origin = {
      entry: entry.with(filled as Entry['value']),
      owner: suiteEntry,
      ownerField: ['template'],
    };
    const task = await this.#readTask(origin);
    // The row is left out where no grader reads it, so that a change to a column of notes changes no case.
    const isRead = task && (hasGraderProgram(task) || suite.graders?.length);
    return isRead ? { ...task, data: task.data ?? entry.value } : task;
  }

  async finish(cases: TaskCase[]): Promise<TaskCase[]> {
    this.#checks.numbers.finish();
    return this.#harbor.finish(cases);
  }

  #hasColumns(entry: Entry): boolean {
    const missing = this.#columns.filter((name) => cellOf(entry.value, name) === undefined);
    for (const name of missing.filter((each) => !this.#said.has(`${entry.file} ${each}`))) {
      this.#said.add(`${entry.file} ${name}`);
      entry.problem(
        [],
        `has no column "${name}", which the template names`,
        didYouMean(name, Object.keys(entry.value)),
      );
    }
    return missing.length === 0;
  }

  async #readTask(origin: Origin): Promise<TaskCase | undefined> {
    const written = origin.entry.parse(writtenTask);
    if (!written) return undefined;
    const { labels, image, reference, solution, data, tools } = written;
    const prompt = written.prompt.replaceAll('\r\n', '\n');
    const files = written.files && (await this.#freezeFolder(written.files, origin));
    return {
      kind: 'task',
      id: written.id ?? this.#idOf(prompt),
      ...{ labels, prompt, files, image, reference, solution, data },
      shell: (tools ? tools.includes('shell') : written.files !== undefined) || undefined,
      checks: await this.#checks.read(written.expect, origin),
    };
  }

  /** Not the row's number, which would give later rows other rows' results once one is inserted. */
  #idOf(prompt: string): string {
    const id = sha256(prompt).slice(0, 10);
    const times = (this.#timesAsked.get(id) ?? 0) + 1;
    this.#timesAsked.set(id, times);
    return times > 1 ? `${id}-${times}` : id;
  }

  async #freezeFolder(written: string, { owner, ownerField }: Origin): Promise<string | undefined> {
    const [path, field] = [owner.resolve(written), [...ownerField, 'files']];
    if (this.#folders.has(path)) return this.#folders.get(path);
    this.context.mounts.mount(owner, field, path);
    const freeze = async (): Promise<string> => {
      if ((await stat(path).catch(() => undefined))?.isDirectory())
        return this.context.services.blobs.putFolder(path);
      throw new Error(`there is no folder ${shownPath(path)}`);
    };
    const hash = await freeze().catch((error: unknown) => void owner.problem(field, messageOf(error)));
    this.#folders.set(path, hash);
    return hash;
  }
}
