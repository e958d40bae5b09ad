import { dirname } from 'node:path';
import pMap from 'p-map';
import { type Case, kindFields } from '../../domain/kinds.js';
import type { CaseEntry, FrozenSuite } from '../../domain/runs/run.js';
import { checkSuite, tooManyAttempts } from '../../domain/suite/check-suite.js';
import { type FieldProblem, isMapping } from '../../domain/suite/field-path.js';
import type { Suite, WrittenSuite } from '../../domain/suite/suite.js';
import type { Services } from '../services.js';
import type { Entry, LoadContext } from './case-reader.js';
import { CaseFinder } from './find-cases.js';
import { type KindFormat, loadFormats } from './formats.js';
import { applyOptions, type LoadOptions, noCases, selectorOf } from './load-options.js';
import { MountCheck } from './mount-check.js';
import { droppedSettings, machineProblems, unpricedModels } from './preflight.js';
import { ProblemList } from './problem-list.js';
import { CaseReaders, checkAgents } from './read-cases.js';
import { defaultName, parseSuite, type SuiteSource, suiteEntryOf } from './read-suite.js';
import { freezeVariantFiles } from './variant-files.js';

export type { LoadOptions, SuiteSource };

/** Reads and checks a suite and its cases, and freezes them in the store. Throws all problems as one InputError. */
export async function loadSuite(
  source: SuiteSource,
  services: Services,
  options: LoadOptions = {},
): Promise<FrozenSuite> {
  const problems = new ProblemList();
  const suiteEntry = await suiteEntryOf(source, problems);
  const { written, refused } = parseSuite(suiteEntry);
  const suite = applyOptions(completed(written, suiteEntry), options, services.env, problems);
  const caveats = new Set<string>();
  const context: LoadContext = {
    services,
    suite,
    suiteEntry,
    mounts: new MountCheck(),
    progress: options.progress,
    selects: selectorOf(options, problems),
    caveat: (text) => void caveats.add(text),
  };

  const formats = await loadFormats();
  const readers = new CaseReaders(context, problems);
  const found = await new CaseFinder(context, formats, problems).find();
  const selected = await readers.read(found);
  const used = formats.filter(({ kind }) => selected.some((testCase) => testCase.kind === kind));
  if ((options.attempts ?? written.attempts) === undefined) takeDefaults(suite, written, used);

  checkAgents(context, used);
  report(suiteEntry, checkSuite(suite, modelNames(suite, suiteEntry)));
  report(suiteEntry, tooManyAttempts(suite, selected.length));
  report(suiteEntry, await unpricedModels(suite));
  report(suiteEntry, await droppedSettings(context));
  if (options.runsHere !== false) report(suiteEntry, await machineProblems(context, selected));
  await freezeVariantFiles(context);
  // If a kind's own suite keys were refused, its cases are not finished: it would report those keys as missing, or
  // fetch from the wrong place.
  const cases = refused.some(([key]) => key && key in kindFields('suiteFields'))
    ? []
    : await readers.finish(selected);
  await context.mounts.report(context);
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
    folder: dirname(file),
    files: {},
  };
}

function takeDefaults(suite: Suite, written: WrittenSuite, used: KindFormat[]): void {
  const defaults = used.flatMap((format) => format.defaults ?? []);
  suite.attempts = Math.max(1, ...defaults.map(({ attempts }) => attempts));
  suite.extraAttempts = written.extraAttempts ?? Math.max(0, ...defaults.map((each) => each.extraAttempts));
}

function modelNames(suite: Suite, { value }: Entry): string[] {
  return Object.keys({ ...(isMapping(value.models) && value.models), ...suite.models });
}

function report(entry: Entry, problems: FieldProblem[]): void {
  for (const { path, message, fix } of problems) entry.problem(path, message, fix);
}

async function freeze(testCase: Case, { blobs }: Services): Promise<CaseEntry> {
  return {
    id: testCase.id,
    kind: testCase.kind,
    labels: testCase.labels,
    blob: await blobs.putJson(testCase),
  };
}
