import { existsSync } from 'node:fs';
import { basename, dirname, join, parse, relative } from 'node:path';
import pMap from 'p-map';
import { isInside } from '../../../adapters/paths.js';
import type { CaseReader, Entry, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { fieldName } from '../../../domain/suite/field-path.js';
import { type OpsCase, opsCase } from '../schema/case.js';
import { Freezer } from './freezer.js';
import { asGoReads, flag } from './go-yaml.js';
import { checkSettings } from './settings.js';
import { readTaskFiles } from './task-files.js';
import { type WrittenTask, writtenTask } from './written-task.js';

export class TaskReader implements CaseReader<OpsCase> {
  readonly #written = new Map<string, { entry: Entry; task: WrittenTask }>();
  readonly #disabled: string[] = [];

  constructor(private readonly context: LoadContext) {}

  async read(found: Entry): Promise<OpsCase | undefined> {
    const id = this.#idOf(found.file);
    const isSelected = this.context.selects(id);
    const entry = found.with(
      asGoReads(found.value, writtenTask, (field, meant) => {
        if (isSelected)
          this.context.caveat(`Task ${id}: ${fieldName(field)} is ignored. Did you mean "${meant}"?`);
      }),
    );
    if (flag.safeParse(entry.value.disabled).data) {
      if (isSelected) this.#disabled.push(id);
      return undefined;
    }
    // As in k8s-ai-bench, a task that is not wanted may be unfinished.
    if (!isSelected) return opsCase.parse({ kind: 'ops', id });
    const task = entry.parse(writtenTask);
    if (!task) return undefined;
    this.#written.set(id, { entry, task });
    return this.#caseOf(id, dirname(entry.file), task);
  }

  async finish(cases: OpsCase[]): Promise<OpsCase[]> {
    if (this.#disabled.length > 0) this.context.caveat(`Left out as disabled: ${this.#disabled.join(', ')}.`);
    const freezer = new Freezer(this.context.services);
    const complete = async (outline: OpsCase): Promise<OpsCase> => {
      const written = this.#written.get(outline.id);
      return { ...outline, ...(written && (await readTaskFiles({ ...written, ...this.context, freezer }))) };
    };
    const completed = await pMap(cases, complete, { concurrency: 4 });
    await checkSettings(this.context, completed);
    return completed;
  }

  #caseOf(id: string, folder: string, task: WrittenTask): OpsCase {
    const { difficulty, timeout, agent, cliExpect } = task;
    const group = dirname(id);
    return opsCase.parse({
      ...{ kind: 'ops', id, timeout, agent, cliExpect },
      labels: { ...(difficulty && { difficulty }), ...(group !== '.' && { group }), ...task.labels },
      source: relative(this.context.suite.folder, folder),
      isolated: task.isolation === 'cluster',
      expect: task.expect.flatMap(({ contains, notContains }) => [
        ...(contains ? [{ pattern: contains, wanted: true }] : []),
        ...(notContains ? [{ pattern: notContains, wanted: false }] : []),
      ]),
    });
  }

  /** The task's path below the outermost folder of `cases` that holds it: two groups may use one name. */
  #idOf(file: string): string {
    const { suite, suiteEntry } = this.context;
    const { dir, name } = parse(file);
    const place = name === 'task' ? dir : join(dir, name);
    const [root] = [suite.cases]
      .flat()
      .map((written) =>
        existsSync(suiteEntry.resolve(written)) ? written : written.replace(/[^/]*[*?[{(].*$/, ''),
      )
      .map((written) => suiteEntry.resolve(written))
      .filter((folder) => folder !== place && isInside(place, folder))
      .sort((a, b) => a.length - b.length);
    return root ? relative(root, place) : basename(place);
  }
}
