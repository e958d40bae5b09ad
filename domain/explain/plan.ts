/** Which remedies to try on which failures, as the fields of a new run. */

import { agentOf } from '../agents/agents.js';
import type { Start } from '../forks/fork.js';
import type { KindReport } from '../kind-parts.js';
import { allKinds, kindNamed } from '../kinds.js';
import { InputError } from '../problems.js';
import { groupBy } from '../report/group.js';
import type { Selection } from '../report/selection.js';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { numbers } from '../runs/wanted.js';
import type { Variant } from '../suite/variant.js';
import { modelNamesOf } from '../suite/variant-models.js';
import type { Subject } from './records.js';
import type { Failed, Remedy } from './remedy.js';

type WithReport = { report?: KindReport };

/** `calls` has, for each failure, its model calls, or 0 where it is not to be searched. */
export interface Explained extends Failed {
  calls: number[];
  /** All of the variant's attempts at the case. */
  results: AttemptResult[];
}

interface Choices {
  attempts?: number;
  /** The ids of the only remedies to try. */
  remedies?: string[];
  /** The stronger model to try in place of this variant's, if there is one. */
  strongerFor(variant: Variant): Pick<Variant, 'model' | 'models'> | undefined;
}

interface Plan extends Required<Pick<RunRecord, 'todo' | 'fork' | 'explain'>> {
  attempts: number;
  variants: Variant[];
}

export function planExplanation(parent: Selection, failed: Explained[], choices: Choices): Plan {
  checkApplicable(parent.run, failed, choices);
  const variants = new Map<string, Variant>();
  const starts: Start[] = [];
  const subjects = [...groupBy(failed, ({ variant }) => variant.id).values()].map((cases): Subject => {
    const { variant } = cases[0];
    const control = `${variant.id}+control`;
    const remedies = new Map<string, Subject['remedies'][number]>();
    variants.set(control, { ...variant, id: control });
    for (const each of cases) {
      const from = { variant: variant.id, attempt: each.failures[0]?.attempt ?? 1 };
      const start = { case: each.testCase.id, from, at: 0 };
      starts.push({ ...start, variant: control });
      for (const remedy of remediesFor(each, parent.run, choices)) {
        const { id, title, ceiling = false, hint, doublesBudget } = remedy;
        const arm = `${variant.id}+${id}`;
        variants.set(arm, { ...variant, ...remedy.variant, id: arm });
        remedies.set(id, { id, title, ceiling, variant: arm });
        starts.push({ ...start, variant: arm, hint, doublesBudget });
      }
    }
    return {
      variant: variant.id,
      control,
      remedies: [...remedies.values()],
      notes: allKinds<WithReport>().flatMap(
        ({ report }) => report?.remedies?.measured?.(variant, parent) ?? [],
      ),
      cases: cases.map(({ testCase, failures, calls, results }) => ({
        case: testCase.id,
        failures: failures.map(({ attempt }, at) => ({ attempt, calls: calls[at] ?? 0 })),
        passes: results.filter(({ outcome }) => outcome === 'pass').length,
        usd: dearest(results),
      })),
    };
  });
  const attempts = choices.attempts ?? attemptsFor(Math.min(...subjects.map(({ cases }) => cases.length)));
  const todo = numbers(1, attempts).flatMap((attempt) =>
    starts.map((start) => ({ case: start.case, variant: start.variant, attempt })),
  );
  return { attempts, variants: [...variants.values()], todo, fork: { starts }, explain: { subjects } };
}

function checkApplicable(run: RunRecord, failed: Failed[], { remedies = [], strongerFor }: Choices): void {
  const ids = new Set(failed.flatMap((each) => remediesFor(each, run, { strongerFor }).map(({ id }) => id)));
  const unknown = remedies.find((id) => !ids.has(id));
  if (unknown === undefined) return;
  const message = `no remedy named ${JSON.stringify(unknown)} applies. These do: ${[...ids].join(', ') || 'none'}`;
  throw new InputError([{ field: '--remedy', message }]);
}

/** Another case tells more than another attempt at the same one, so repeats only make up for having few cases. */
function attemptsFor(cases: number): number {
  return cases < 4 ? 5 : cases < 12 ? 3 : 2;
}

function remediesFor(failed: Failed, run: RunRecord, { strongerFor, remedies }: Choices): Remedy[] {
  const { testCase, variant, failures } = failed;
  const stronger = agentOf(variant).modelFree ? undefined : strongerFor(variant);
  const shared = [
    failures.some(({ stop }) => stop?.reason === 'budget') && {
      id: 'budget',
      title: 'Double the budget',
      doublesBudget: true,
    },
    stronger !== undefined && { id: 'model', title: `Use ${modelNamesOf(stronger)[0]}`, variant: stronger },
  ];
  return [
    ...(kindNamed<WithReport>(testCase.kind).report?.remedies?.of(failed, run) ?? []),
    ...shared.filter((remedy) => remedy !== false),
  ].filter(({ id }) => remedies?.includes(id) ?? true);
}

function dearest(results: AttemptResult[]): number | null {
  const costs = results.map(({ agent, judge }) =>
    agent.usd === null || judge.usd === null ? null : agent.usd + judge.usd,
  );
  return costs.every((cost) => cost !== null) ? Math.max(...costs) : null;
}
