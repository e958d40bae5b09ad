/** Makes a change into a case that lacks only its issue and its lists of tests. */
import type { History } from '../../../../adapters/git/history.js';
import type { Services } from '../../../../adapters/services.js';
import { InputError } from '../../../../domain/problems.js';
import type { PatchCase } from '../../schema/case.js';
import { parseDiff } from '../../schema/diff.js';
import { sizeLabel } from '../../schema/size-label.js';
import type { Change } from './changes.js';
import { setupVariables, toolchainFinder } from './environment.js';
import { type Commands, suggestCommands, withNamedResults } from './runners.js';

export interface Given {
  /** The repository's name, which starts each id. */
  name: string;
  /** The clone's absolute path. */
  source: string;
  test?: string;
  setup?: string;
  mounts: string[];
}

export class CaseDrafter {
  readonly #toolchains: ReturnType<typeof toolchainFinder>;
  readonly #told = new Set<string>();
  /** Those of the last commit that showed any, for an older one that shows none. */
  #latest: Partial<Commands> = {};

  constructor(
    private readonly given: Given,
    private readonly history: History,
    private readonly services: Services,
    private readonly progress: (text: string) => void,
  ) {
    this.#toolchains = toolchainFinder(services.env);
  }

  idOf({ commit }: Change): string {
    return `${this.given.name}-${commit.hash.slice(0, 7)}`;
  }

  async draft(change: Change): Promise<PatchCase> {
    const { blobs, env } = this.services;
    const { commit, base, reference, hidden, codeLines } = change;
    const testFiles = parseDiff(hidden.toString()).map(({ path }) => path);
    const { test, setup } = await this.commandsAt(base, testFiles);
    const mounts = [...new Set([...this.given.mounts, ...(await this.#toolchains(`${test} ${setup}`))])];
    // The author's date, since the change may have been public before it was merged.
    const date = commit.date.slice(0, 10);
    return {
      kind: 'patch',
      id: this.idOf(change),
      labels: { date, month: date.slice(0, 7), year: date.slice(0, 4), size: sizeLabel(codeLines) },
      snapshot: base,
      source: this.given.source,
      issue: '',
      reference: await blobs.put(reference),
      test: { command: test, patch: await blobs.put(hidden) },
      environment: { mounts, env: {}, ...(setup && { setup: { command: setup, env: setupVariables(env) } }) },
    };
  }

  /** Each commit's own files are asked, since projects change their runner over the years. */
  async commandsAt(commit: string, testFiles: string[]): Promise<Commands> {
    const { given, history } = this;
    if (given.test === undefined || given.setup === undefined) {
      const read = async (path: string) => (await history.file(commit, path))?.toString();
      const suggested = await suggestCommands({ paths: await history.paths(commit), read }, testFiles);
      if (suggested.test) this.#latest = suggested;
    }
    const test = given.test === undefined ? this.#latest.test : withNamedResults(given.test);
    const setup = given.setup ?? this.#latest.setup;
    if (test === undefined) {
      const message =
        "is needed: the repository's files show none of pytest, jest, vitest, mocha, node:test, go test and cargo test";
      throw new InputError([{ field: '--test', message, fix: 'Give the command that runs its tests' }]);
    }
    if (test !== given.test) this.#tell(`Using --test: ${test}`);
    if (setup !== given.setup) this.#tell(`Using --setup: ${setup}`);
    return { test, setup };
  }

  #tell(text: string): void {
    if (!this.#told.has(text)) this.progress(text);
    this.#told.add(text);
  }
}
