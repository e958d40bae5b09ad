import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Document, parseDocument } from 'yaml';
import { z } from 'zod';
import { InputError } from '../../../../domain/problems.js';
import { oneLine } from '../../../../domain/report/text.js';
import type { MadeCase } from '../../run/import/job.js';
import type { PatchCase } from '../../schema/case.js';
import type { Change } from './changes.js';

const repository = z.object({
  setup: z.unknown().optional(),
  test: z.object({ command: z.unknown().optional(), mounts: z.unknown().optional() }).default({}),
});
const withRepositories = z.object({ repos: z.record(z.string(), repository) });

const howToCompare = ` To compare two agents, name a model and put them in place of the variants above:
 models:
   main: { provider: anthropic, model: claude-sonnet-4-5 }
 variants:
   - { id: plain, model: main }
   - { id: careful, model: main, instructions: Reproduce the bug before you change any code. }`;

/** The folder that an import writes. What is already there may have been edited, and is never written over. */
export class SuiteFolder {
  readonly suiteFile: string;

  constructor(
    private readonly folder: string,
    private readonly name: string,
    private readonly source: string,
  ) {
    this.suiteFile = join(folder, 'suite.yaml');
  }

  caseFile(id: string): string {
    return join(this.folder, id, 'case.yaml');
  }

  /** Refuses a suite that is not this repository's, before any work is done. */
  async open(): Promise<void> {
    await mkdir(this.folder, { recursive: true }).catch((error: Error) => {
      throw new InputError([{ field: '--out', message: error.message }]);
    });
    if (existsSync(this.suiteFile)) await this.#shared();
  }

  async add(change: Change, testCase: PatchCase, made: MadeCase): Promise<void> {
    const { id, labels, environment } = testCase;
    const { issue, issueFrom, statesInterface, failToPass, passToPass, flaky } = made;
    const own = { command: testCase.test?.command, mounts: environment.mounts };
    const { setup } = environment;
    if (!existsSync(this.suiteFile)) await this.#writeSuite({ setup, test: own });
    const shared = await this.#shared();
    const unlessShared = <T>(value: T, inSuite: unknown) =>
      isDeepStrictEqual(value, inSuite) ? undefined : value;
    const document = new Document({
      id,
      labels: { ...labels, issueFrom, statesInterface: statesInterface ? 'yes' : 'no' },
      repo: this.name,
      base: change.base,
      issue: `${issue}\n`,
      reference: './fix.diff',
      // The command `true` stands in for no setup, where the suite has one.
      setup: unlessShared(setup ?? (shared.setup ? 'true' : undefined), shared.setup),
      test: {
        command: unlessShared(own.command, shared.test.command),
        mounts: unlessShared(own.mounts, shared.test.mounts ?? []),
        patch: './tests.diff',
        failToPass,
        passToPass,
      },
    });
    const notes = [
      `From the commit ${change.commit.hash}`,
      ...flaky.map((name) => `Left out as flaky: ${name}`),
    ];
    document.commentBefore = notes.map((note) => ` ${oneLine(note, 200)}`).join('\n');
    await mkdir(join(this.folder, id), { recursive: true });
    await writeFile(join(this.folder, id, 'fix.diff'), change.reference);
    await writeFile(join(this.folder, id, 'tests.diff'), change.hidden);
    // Last, since a case that has this file counts as whole.
    await writeWhole(this.caseFile(id), document.toString({ lineWidth: 0 }));
  }

  async listLeftOut(lines: string[]): Promise<void> {
    await writeWhole(join(this.folder, 'left-out.txt'), lines.map((line) => `${line}\n`).join(''));
  }

  async #writeSuite(settings: z.input<typeof repository>): Promise<void> {
    const document = new Document({
      name: this.name,
      cases: '*/case.yaml',
      repos: { [this.name]: { source: `${relative(this.folder, this.source) || '.'}/`, ...settings } },
      variants: [
        { id: 'reference', agent: 'reference' },
        { id: 'noop', agent: 'noop' },
      ],
    });
    document.comment = howToCompare;
    await writeWhole(this.suiteFile, document.toString({ lineWidth: 0 }));
  }

  /** What the suite says of the repository. A case states only where it differs. */
  async #shared(): Promise<z.infer<typeof repository>> {
    const document = parseDocument(await readFile(this.suiteFile, 'utf8'), { merge: true });
    const found = withRepositories.safeParse(document.toJS()).data?.repos[this.name];
    if (found) return found;
    const message = `${this.suiteFile} is already there, and has no entry for ${this.name} under repos`;
    throw new InputError([{ field: '--out', message, fix: 'Choose another folder' }]);
  }
}

/** A command that is killed leaves the old file or the new one. */
async function writeWhole(file: string, text: string): Promise<void> {
  await writeFile(`${file}.part`, text);
  await rename(`${file}.part`, file);
}
