import pMap from 'p-map';
import type { LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { groupBy } from '../../../domain/report/group.js';
import { listOf } from '../../../domain/report/text.js';
import { containerSetting } from '../../../domain/suite/sandbox.js';
import { judgesOf } from '../../../domain/suite/suite.js';
import type { PatchCase } from '../schema/case.js';
import { predictionsPath } from '../schema/predictions.js';
import { checkFit, checkScript, qualityLabels } from './against-base.js';
import { injectBug } from './datasets/inject-bug.js';
import type { Draft } from './draft.js';
import { freezePredictions } from './predictions.js';
import { type Base, findBases } from './sources.js';
import { testSetupOf } from './test-setup.js';

/** Makes the chosen cases whole. `all` are those that were read, whose answers must stay out of every snapshot. */
export async function freezeCases(chosen: Draft[], all: Draft[], context: LoadContext): Promise<PatchCase[]> {
  checkVariants(context);
  if (!checkRunnable(chosen, context)) return [];
  await freezePredictions(
    chosen.map(({ written }) => written.id),
    context,
  );
  const answers = answerFiles(all, context);
  for (const path of answers) context.mounts.answer(path, 'which holds a fix or hidden tests');
  const bases = await findBases(chosen, [context.suiteEntry.file, ...answers], context);
  const complete = async (draft: Draft) => {
    const base = bases.get(draft);
    const made =
      base && draft.bug ? await injectBug(draft, draft.bug, base, context.services) : { draft, base };
    return made && freeze(made.draft, made.base, context);
  };
  const frozen = await pMap(chosen, complete, { concurrency: 4 });
  const cases = frozen.filter((testCase) => testCase !== undefined);
  const warn = (warning: string, applies: (testCase: PatchCase) => boolean) => {
    const ids = cases.filter(applies).map(({ id }) => id);
    if (ids.length > 0) context.caveat(`${warning}: ${listOf(ids, 5)}`);
  };
  const judged = judgesOf(context.suite).length > 0;
  warn('failToPass is empty, so doing nothing may pass', ({ test }) => test?.failToPass?.length === 0);
  warn(
    'Unscored, for want of tests or of a judge and a reference',
    ({ test, reference, unrunnable }) => !test && !unrunnable && !(judged && reference),
  );
  return cases;
}

async function freeze(
  draft: Draft,
  base: Base | undefined,
  context: LoadContext,
): Promise<PatchCase | undefined> {
  const { written, reference, hidden } = draft;
  const { blobs } = context.services;
  const { test, environment, unrunnable } = testSetupOf(draft, context);
  if (!base) return undefined;
  await checkFit(draft, base);
  // An image may bring files of its own.
  if (test && !containerSetting(context.suite.sandbox)) await checkScript(draft, base, test.command);
  return {
    kind: 'patch',
    id: written.id,
    labels: { ...(await qualityLabels(draft, base)), ...written.labels },
    snapshot: base.snapshot,
    source: base.source,
    origin: !base.source && context.suite.variants.some(({ search }) => search) ? base.origin : undefined,
    issue: written.issue,
    reference: reference && (await blobs.put(reference.bytes)),
    test: test && { ...test, patch: hidden && (await blobs.put(hidden.bytes)) },
    environment,
    unrunnable,
  };
}

/**
 * Names the rows that cannot be run as their dataset runs them. A few such rows do not hold up the others, but
 * where there are no others the suite is refused, before any repository is fetched.
 */
function checkRunnable(chosen: Draft[], context: LoadContext): boolean {
  const blocked = chosen.flatMap((draft) => {
    const why = draft.row && testSetupOf(draft, context).unrunnable;
    return why ? [{ id: draft.written.id, why }] : [];
  });
  const isAnyRunnable = blocked.length < chosen.length;
  for (const [why, group] of groupBy(blocked, ({ why }) => why)) {
    const ids = listOf(
      group.map(({ id }) => id),
      5,
    );
    if (isAnyRunnable) context.caveat(`${ids} cannot be run, and will end as errors. ${why}.`);
    else context.suiteEntry.problem(['cases'], `${ids} cannot be run`, `${why}.`);
  }
  return isAnyRunnable;
}

function answerFiles(drafts: Draft[], { suite, suiteEntry }: LoadContext): string[] {
  const predictions = suite.variants
    .flatMap((variant) => predictionsPath(variant) ?? [])
    .map((path) => suiteEntry.resolve(path));
  const ofCases = drafts.flatMap(({ entry, written }) => [
    entry.file,
    ...[written.reference, written.test?.patch].flatMap((path) => (path ? [entry.resolve(path)] : [])),
  ]);
  return [...new Set([...predictions, ...ofCases])];
}

function checkVariants({ suite, suiteEntry }: LoadContext): void {
  for (const [at, { access, search, searchFirst, protocol }] of suite.variants.entries()) {
    if (search && (access ?? 'local') === 'local') {
      const fix = 'Set access: rag or hybrid, which have search_code.';
      suiteEntry.problem(['variants', at, 'search'], 'has no effect here', fix);
    }
    if (protocol === 'text' && (access === 'rag' || (access === 'hybrid' && searchFirst !== false))) {
      const message = `text can only run shell commands, and access: ${access} requires a search`;
      suiteEntry.problem(['variants', at, 'protocol'], message, 'Use access: local, or tool calling.');
    }
    if (searchFirst === undefined || access === 'hybrid') continue;
    suiteEntry.problem(
      ['variants', at, 'searchFirst'],
      'has no effect here',
      'Set access: hybrid, or remove it.',
    );
  }
}
