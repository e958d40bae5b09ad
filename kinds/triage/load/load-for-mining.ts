import { existsSync } from 'node:fs';
import type { Services } from '../../../adapters/services.js';
import type { LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { readEntries } from '../../../adapters/suite-files/entry.js';
import { CaseFinder } from '../../../adapters/suite-files/find-cases.js';
import { loadFormats } from '../../../adapters/suite-files/formats.js';
import { completed } from '../../../adapters/suite-files/load-suite.js';
import { MountCheck } from '../../../adapters/suite-files/mount-check.js';
import { ProblemList } from '../../../adapters/suite-files/problem-list.js';
import { parseSuite, type SuiteSource, suiteEntryOf } from '../../../adapters/suite-files/read-suite.js';
import { checkSuite, unsetKeys } from '../../../domain/suite/check-suite.js';
import { replaceModel } from '../../../domain/suite/replace-model.js';
import type { Suite } from '../../../domain/suite/suite.js';
import type { TriageCase } from '../schema/case.js';
import { declaredSources } from '../schema/sources.js';
import type { Thread } from '../schema/threads.js';
import { freezeWorld } from './freeze-world.js';
import { readCard } from './read-card.js';

export interface MiningInput {
  /** With the miner as its one variant. */
  suite: Suite;
  model: string;
  threads: Thread[];
  cards: TriageCase[];
}

/** Loads what mining needs of a suite, which may have no cards and no variants yet. `out` may hold cards too. */
export async function loadForMining(
  source: SuiteSource,
  services: Services,
  { model, out, runsHere }: { model: string; out: string | undefined; runsHere: boolean },
): Promise<MiningInput> {
  const problems = new ProblemList();
  const given = await suiteEntryOf(source, problems);
  const suiteEntry = given.with({
    cases: '.',
    ...given.value,
    variants: [{ id: 'miner' }],
    judge: undefined,
  });
  const { written } = parseSuite(suiteEntry);
  problems.throwIfAny();
  const suite = replaceModel(completed(written, suiteEntry), model, services.env);
  const faults = [
    ...checkSuite(suite, Object.keys(suite.models)),
    ...(runsHere ? unsetKeys(suite, services.env) : []),
  ];
  for (const { path, message, fix } of faults) suiteEntry.problem(path, message, fix);
  if (!suite.threads)
    suiteEntry.problem(['threads'], 'there is nothing to mine', 'Add "threads: { path: ... }"');
  if (declaredSources(suite.sources).length === 0) {
    suiteEntry.problem(['sources'], 'a mined card is checked against the sources, and the suite has none');
  }

  const context: LoadContext = {
    services,
    suite,
    suiteEntry,
    mounts: new MountCheck(),
    selects: () => true,
    caveat() {},
  };
  // That `cases` leads nowhere yet is no problem here, so the search reports to a list that is dropped.
  const seeker = { ...context, suiteEntry: await suiteEntryOf(source, new ProblemList()) };
  const found = await new CaseFinder(seeker, await loadFormats(), problems).find();
  const entries = [
    ...found.filter(({ format }) => format.kind === 'triage').map(({ entry }) => entry),
    ...(out && existsSync(out) ? await readEntries(out, problems) : []),
  ];
  const cards = entries.flatMap((entry) => readCard(entry, context) ?? []);
  const threads = await freezeWorld(
    context,
    entries.map(({ file }) => file),
  );
  problems.throwIfAny();
  return { suite, model: suite.variants[0]?.model ?? model, threads, cards };
}
