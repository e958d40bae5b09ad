import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { sha256 } from '../../../../adapters/store/keys.js';
import { storeConcurrency } from '../../../../adapters/store/records.js';
import type { CaseReader, Entry, LoadContext } from '../../../../adapters/suite-files/case-reader.js';
import { Refusal } from '../../../../adapters/suite-files/user-file.js';
import { listOf, plural } from '../../../../domain/report/text.js';
import { caseFields, labels } from '../../../../domain/suite/fields.js';
import { containerSetting, sandboxName } from '../../../../domain/suite/sandbox.js';
import type { TaskCase } from '../../schema/case.js';
import { isOfEnvironment, pack } from '../../schema/harbor-archive.js';
import { HarborTaskReader } from './read-task.js';
import { TaskFolder } from './task-folder.js';
import { taskToml } from './task-toml.js';

export const harborFile = 'task.toml';

export class HarborReader implements CaseReader<TaskCase> {
  /** Archives are stored while the next tasks are read. */
  readonly #storing: Promise<unknown>[] = [];

  constructor(private readonly context: LoadContext) {}

  /** A task that is not selected is not read, so that `--select` can leave out one that would be refused. */
  async read(entry: Entry): Promise<TaskCase | undefined> {
    const { suite, mounts, selects } = this.context;
    const folder = dirname(entry.file);
    const { id } = entry.with({ id: basename(folder) }).parse(z.object(caseFields)) ?? {};
    for (const part of ['tests', 'solution', 'steps'])
      mounts.answer(join(folder, part), "which holds a task's answers");
    const toml = id && selects(id) && entry.parse(taskToml);
    const files = toml && this.#filesOf(entry, folder);
    if (!id || !toml || !files) return undefined;
    const task = await new HarborTaskReader(entry, toml, files, suite.harbor?.passEnv ?? []).read();
    const archives = {
      environment: await this.#store(pack(files.entries.filter(({ path }) => isOfEnvironment(path)))),
      rest: await this.#store(pack(files.entries.filter(({ path }) => !isOfEnvironment(path)))),
    };
    const { difficulty, category } = toml.metadata;
    const named = Object.entries({ difficulty, category }).filter(([, label]) => typeof label === 'string');
    return {
      kind: 'task',
      id,
      labels: labels.parse(Object.fromEntries(named)),
      prompt: task.steps
        .map(({ name, instruction }) => (name ? `# ${name}\n\n${instruction}` : instruction))
        .join('\n'),
      checks: [],
      harbor: { ...task, archives },
    };
  }

  async finish(cases: TaskCase[]): Promise<TaskCase[]> {
    const { suite, suiteEntry, caveat } = this.context;
    await Promise.all(this.#storing);
    const tasks = cases.flatMap(({ harbor }) => harbor ?? []);
    if (tasks.length === 0) return cases;
    if (!containerSetting(suite.sandbox)) {
      const message = `${sandboxName(suite.sandbox)} cannot build and run the images of Harbor's tasks`;
      suiteEntry.problem(['sandbox'], message, 'Set "sandbox: docker" or "sandbox: podman"');
    }
    const online = tasks.filter(({ containers }) => containers.internet).length;
    if (online > 0)
      caveat(`Agents can reach the internet in ${plural(online, 'Harbor task')}, whose task.toml allows it.`);
    const hosts = new Set(tasks.flatMap(({ steps }) => steps.flatMap(({ agent }) => agent.hosts)));
    if (hosts.size > 0) caveat(`Harbor's tasks let agents reach ${listOf([...hosts], 10)}.`);
    if (suite.harbor?.resources === 'ignore')
      caveat("Harbor's tasks ran without their limits on CPUs and memory.");
    return cases;
  }

  #filesOf(entry: Entry, folder: string): TaskFolder | undefined {
    try {
      return new TaskFolder(folder);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      entry.problem([], error.message, error.fix);
      return undefined;
    }
  }

  async #store(archive: Buffer): Promise<string> {
    const stored = this.context.services.blobs.put(archive);
    // Its failure is thrown when its turn comes to be awaited.
    stored.catch(() => undefined);
    if (this.#storing.push(stored) > storeConcurrency) await this.#storing.shift();
    return sha256(archive);
  }
}
