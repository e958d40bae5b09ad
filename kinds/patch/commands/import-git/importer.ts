/** Works through a history, newest first, a batch at a time, until there are enough cases. */
import { existsSync } from 'node:fs';
import { localContext } from '../../../../activities/context.js';
import type { Commit } from '../../../../adapters/git/history.js';
import { SubmoduleFault } from '../../../../adapters/git/submodules.js';
import type { Services } from '../../../../adapters/services.js';
import { readRecord } from '../../../../adapters/store/records.js';
import { billedIn, sideJournals } from '../../../../adapters/store/side-journals.js';
import type { AttemptRef } from '../../../../domain/orchestration/attempt-ref.js';
import { InputError } from '../../../../domain/problems.js';
import { oneLine, plural } from '../../../../domain/report/text.js';
import type { Suite } from '../../../../domain/suite/suite.js';
import {
  type Candidate,
  type ImportOutcome,
  importKeys,
  importOutcome,
  journalRef,
  type LeftOut,
  type Method,
} from '../../run/import/job.js';
import { patchRunner } from '../../run/index.js';
import type { PatchCase } from '../../schema/case.js';
import type { RunBatch } from './batches.js';
import type { CaseDrafter } from './candidates.js';
import type { Change, Found } from './changes.js';
import type { FindLinked } from './linked-issue.js';
import { subjectOf } from './messages.js';
import type { SuiteFolder } from './suite-folder.js';

const largestBatch = 50;
/** After so many commits whose tests cannot run, with none whose tests can, the command is to blame. */
const triesOfCommand = 5;
/** After so many in a row, the history has grown too old for this machine's toolchain. */
const longestDrySpell = 20;

export interface GitImport {
  /** The suite's file. It is written with the first case. */
  suite: string;
  /** Newest first. `kept`: it was already there, and may have been edited. `ms`: how long its proof took. */
  cases: { id: string; commit: string; file: string; kept: boolean; ms?: number }[];
  leftOut: (LeftOut & { commit: string; subject: string })[];
  /** Why older commits were not reached, other than `limit`: their tests no longer run, or the model failed. */
  stopped?: { reason: 'too_old' | 'model'; detail: string };
  /** What this model's work on these commits cost, whenever it was done. Null where that is unknown. */
  usd: number | null;
}

export interface Parts {
  services: Services;
  suite: Suite;
  method: Method;
  limit: number;
  drafter: CaseDrafter;
  folder: SuiteFolder;
  findLinked: FindLinked;
  progress(text: string): void;
  signal: AbortSignal | undefined;
}

interface Pending extends Candidate {
  change: Change;
}

export class Importer {
  readonly result: GitImport;
  #hasWorked = false;
  /** Of each commit that was reached, whatever became of it. */
  readonly #journals: AttemptRef[] = [];
  /** The commits since the last one whose tests ran. */
  #drySpell: { testCase: PatchCase; detail: string }[] = [];

  constructor(private readonly parts: Parts) {
    this.result = { suite: parts.folder.suiteFile, cases: [], leftOut: [], usd: 0 };
  }

  async run(changes: AsyncIterator<Found>, runBatch: RunBatch): Promise<void> {
    while (this.result.stopped === undefined) {
      const batch = await this.#nextBatch(changes);
      if (batch.length === 0) break;
      await this.#prove(batch, runBatch);
      if (!this.#hasWorked && this.#drySpell.length >= triesOfCommand) break;
    }
    if (!this.#hasWorked) await this.#blameCommand();
    if (this.parts.method.model !== undefined) this.result.usd = await this.#cost();
  }

  async #cost(): Promise<number | null> {
    const { services, signal } = this.parts;
    const journals = await sideJournals(services, importKeys.journals);
    return (await billedIn(journals, this.#journals, signal)).usd;
  }

  /** No more commits than there are cases to find, so that nothing is proven for nothing. */
  async #nextBatch(changes: AsyncIterator<Found>): Promise<Pending[]> {
    const batch: Pending[] = [];
    const room = () =>
      Math.min(
        this.parts.limit - this.result.cases.length,
        this.#hasWorked ? largestBatch : Math.max(triesOfCommand - this.#drySpell.length, 1),
      );
    while (batch.length < room()) {
      if (this.#drySpell.length >= longestDrySpell) {
        const detail = `The tests of ${this.#drySpell.length} commits in a row could not run. --range reaches older ones`;
        this.result.stopped ??= { reason: 'too_old', detail };
        break;
      }
      const { done, value: found } = await changes.next();
      if (done) break;
      if ('reason' in found) this.#leaveOut(found.commit, found);
      else batch.push(...(await this.#unlessKnown(found)));
    }
    return batch;
  }

  /** Settles a commit that an earlier import has done, and makes any other ready for the workers. */
  async #unlessKnown(change: Change): Promise<Pending[]> {
    const { drafter, folder, services, suite, method, findLinked, signal } = this.parts;
    const id = drafter.idOf(change);
    if (existsSync(folder.caseFile(id))) {
      this.result.cases.push({ id, commit: change.commit.hash, file: folder.caseFile(id), kept: true });
      // The command that paid for it may have been killed before it could say so.
      if (method.model !== undefined) this.#journals.push(journalRef(await drafter.draft(change), method));
      this.#noteWorking();
      return [];
    }
    const testCase = await drafter.draft(change);
    this.#journals.push(journalRef(testCase, method));
    const known = await this.#outcomeOf(testCase);
    if (known) {
      await this.#settle(change, testCase, known);
      return [];
    }
    try {
      // Workers may not have the clone, so all that they need of it goes to the store now.
      await patchRunner.checkout?.(testCase, localContext(services, suite, signal));
    } catch (error) {
      if (!(error instanceof SubmoduleFault)) throw error;
      await this.#settle(change, testCase, faulted(error.message));
      return [];
    }
    return [{ change, testCase, message: change.message, ...(await findLinked(change)) }];
  }

  async #prove(batch: Pending[], runBatch: RunBatch): Promise<void> {
    const { suite, method, progress } = this.parts;
    const open = new Set(batch);
    const settle = async (pending: Pending, outcome: ImportOutcome | undefined) => {
      if (!outcome || !open.delete(pending)) return;
      const { change, testCase } = pending;
      await this.#settle(change, testCase, outcome);
      const { result } = outcome;
      const what =
        'reason' in result ? `left out. ${oneLine(result.detail, 300)}` : `case ${this.result.cases.length}`;
      progress(`${testCase.id}: ${what}`);
    };
    progress(`Proving ${plural(batch.length, 'commit')}`);
    const candidates = batch.map(({ change: _, ...candidate }) => candidate);
    const faults = await runBatch({ format: 1, suite, ...method, candidates }, async () => {
      for (const pending of open) await settle(pending, await this.#outcomeOf(pending.testCase));
    });
    for (const { at, kind, message } of faults) {
      const pending = batch[at];
      if (kind === 'credentials' || kind === 'provider') {
        // Only a commit that is already proven goes to the model.
        this.#noteWorking();
        this.result.stopped ??= { reason: 'model', detail: message };
      }
      if (pending) await settle(pending, faulted(message));
    }
  }

  #outcomeOf(testCase: PatchCase): Promise<ImportOutcome | undefined> {
    return readRecord(
      this.parts.services.store,
      importKeys.outcome(testCase, this.parts.method),
      importOutcome,
    );
  }

  async #settle(change: Change, testCase: PatchCase, { result, ms }: ImportOutcome): Promise<void> {
    const { folder } = this.parts;
    if ('reason' in result) {
      this.#leaveOut(change.commit, result);
      if (['tests_do_not_run', 'error'].includes(result.reason))
        this.#drySpell.push({ testCase, detail: result.detail });
      else this.#noteWorking();
      return;
    }
    await folder.add(change, testCase, result);
    const { id } = testCase;
    this.result.cases.push({ id, commit: change.commit.hash, file: folder.caseFile(id), kept: false, ms });
    this.#noteWorking();
  }

  #noteWorking(): void {
    this.#hasWorked = true;
    this.#drySpell = [];
  }

  #leaveOut(commit: Commit, { reason, detail }: LeftOut): void {
    this.result.leftOut.push({ commit: commit.hash, subject: subjectOf(commit), reason, detail });
  }

  async #blameCommand(): Promise<void> {
    const [first] = this.#drySpell;
    if (!first) return;
    const { services, method } = this.parts;
    // The user may now install what was missing and give the same command, so these outcomes must not be remembered.
    for (const { testCase } of this.#drySpell)
      await services.store.delete(importKeys.outcome(testCase, method));
    const tried = plural(this.#drySpell.length, 'commit');
    throw new InputError([
      {
        message: `The test command never worked, on ${tried}: ${first.testCase.test?.command}\nAt ${first.testCase.id}: ${first.detail}`,
        fix: 'Tests run in a sandbox with no network. Correct --test, install dependencies with --setup, or show the sandbox a folder of programs with --mount',
      },
    ]);
  }
}

function faulted(detail: string): ImportOutcome {
  return { format: 1, result: { reason: 'error', detail }, ms: 0 };
}
