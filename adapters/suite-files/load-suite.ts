import { dirname } from 'node:path';
import pMap from 'p-map';
import { type Case, kindFields } from '../../domain/kinds.js';
import type { CaseEntry, FrozenSuite } from '../../domain/runs/run.js';
import type { Suite, WrittenSuite } from '../../domain/suite/suite.js';
import type { Services } from '../services.js';
import type { Entry, LoadContext } from './case-reader.js';
import { CaseFinder } from './find-cases.js';
import { type KindFormat, loadFormats } from './formats.js';
import { freezeSuiteGraders } from './grader-files.js';
import { applyOptions, type LoadOptions, noCases, selectorOf } from './load-options.js';
import { MountCheck } from './mount-check.js';
import { preflight } from './preflight.js';
import { ProblemList } from './problem-list.js';
import { CaseReaders } from './read-cases.js';
import { defaultName, parseSuite, type SuiteSource, suiteEntryOf } from './read-suite.js';
import { freezeVariantFiles } from './variant-files.js';

export type { LoadOptions, SuiteSource };

/**
 * Loads a suite in four steps: read it, read its cases, check the whole, and freeze it in the store. Each step
 * records its problems and goes on, so that all of them are thrown together as one InputError.
 */
export async function loadSuite(
  source: SuiteSource,
  services: Services,
  options: LoadOptions = {},
): Promise<FrozenSuite> {
  const problems = new ProblemList();
  const caveats = new Set<string>();

  // 1. Read the suite's own file, and apply the command's options to it.
  const suiteEntry = await suiteEntryOf(source, problems);
  const { written, refused } = parseSuite(suiteEntry);
  const suite = applyOptions(completed(written, suiteEntry), options, services.env, problems);
  const mounts = new MountCheck();
  const context: LoadContext = {
    services,
    suite,
    suiteEntry,
    mounts,
    progress: options.progress,
    selects: selectorOf(options, problems),
    caveat: (text) => void caveats.add(text),
  };

  // 2. Find the case files, and have each case read by its kind.
  const formats = await loadFormats();
  const readers = new CaseReaders(context, problems);
  const selected = await readers.read(await new CaseFinder(context, formats, problems).find());
  const used = formats.filter(({ kind }) => selected.some((testCase) => testCase.kind === kind));
  if ((options.attempts ?? written.attempts) === undefined) takeDefaults(suite, written, used);

  // 3. Check that the variants, models and cases fit each other, and this machine.
  await preflight(context, selected, options);

  // 4. Put every file that the run needs in the store. If a kind's own suite keys were refused, its cases are left
  // out: it would report those keys as missing, or fetch from the wrong place.
  await freezeVariantFiles(context);
  await freezeSuiteGraders(context);
  const isKindRefused = refused.some(([key]) => key && key in kindFields('suiteFields'));
  const cases = isKindRefused ? [] : await readers.finish(selected);
  await mounts.report(context);

  if (problems.empty && cases.length === 0) problems.add(noCases(options, readers.ids, caveats));
  for (const warning of problems.warnings) {
    options.progress?.(warning);
    caveats.add(warning);
  }
  problems.throwIfAny();
  return {
    suite,
    suiteFile: typeof source === 'string' ? suiteEntry.file : undefined,
    cases: await pMap(cases, (testCase) => freeze(testCase, services), { concurrency: 16 }),
    caveats: [...caveats],
  };
}

export function completed(written: WrittenSuite, { file }: Entry): Suite {
  return {
    ...written,
    name: written.name ?? defaultName(file),
    attempts: written.attempts ?? 1,
    extraAttempts: written.extraAttempts ?? 0,
    variants: written.variants.map((variant) => ({ ...variant, files: {} })),
    graders: written.graders?.map((grader) => ({ ...grader, frozen: {} })),
    folder: dirname(file),
    files: {},
  };
}

function takeDefaults(suite: Suite, written: WrittenSuite, used: KindFormat[]): void {
  const defaults = used.flatMap((format) => format.defaults ?? []);
  suite.attempts = Math.max(1, ...defaults.map(({ attempts }) => attempts));
  suite.extraAttempts = written.extraAttempts ?? Math.max(0, ...defaults.map((each) => each.extraAttempts));
}

async function freeze(testCase: Case, { blobs }: Services): Promise<CaseEntry> {
  return {
    id: testCase.id,
    kind: testCase.kind,
    labels: testCase.labels,
    blob: await blobs.putJson(testCase),
  };
}
