import { XMLBuilder } from 'fast-xml-parser';
import { addCounts, type Cell, type Counts } from '../../domain/report/cell.js';
import type { Report } from '../../domain/report/report.js';
import { oneLine } from '../../domain/report/text.js';

const elementFor = { pass: undefined, fail: 'failure', error: 'error', unscored: 'skipped' } as const;

/** A test suite for each variant and a test for each planned attempt, so that the counts are the report's. */
export function reportJunit({ runId, variants, cases, attempts }: Report): string {
  const testsuite = variants.map((variant, column) => ({
    '@name': oneLine(variant.id),
    ...totalsOf(variant),
    testcase: cases.flatMap(({ id, cells }) => {
      const cell = cells[column];
      return cell ? testsOf(id, cell, attempts) : [];
    }),
  }));
  return new XMLBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    suppressBooleanAttributes: false,
    suppressEmptyNode: true,
    format: true,
  })
    .build({
      '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
      testsuites: { '@name': runId, ...totalsOf(addCounts(variants)), testsuite },
    })
    .trimEnd();
}

function totalsOf({ scored, passes, errors, unscored, missing }: Counts): Record<string, number> {
  return {
    '@tests': scored + errors + unscored + missing,
    '@failures': scored - passes,
    '@errors': errors,
    '@skipped': unscored + missing,
  };
}

function testsOf(caseId: string, cell: Cell, planned: number): object[] {
  const named = (attempt: number) => ({
    '@classname': oneLine(cell.variant),
    '@name': oneLine(planned > 1 || attempt > 1 ? `${caseId} #${attempt}` : caseId),
  });
  const made = cell.attempts.filter(({ extra }) => !extra);
  const taken = new Set(made.map(({ attempt }) => attempt));
  const notMade = Array.from({ length: planned }, (_, index) => index + 1)
    .filter((attempt) => !taken.has(attempt))
    .slice(0, cell.missing);
  return [
    ...made.map(({ attempt, outcome, reason, ms }) => {
      const element = elementFor[outcome];
      const verdict = element && { [element]: { '@message': oneLine(reason) } };
      return { ...named(attempt), '@time': (ms / 1000).toFixed(3), ...verdict };
    }),
    ...notMade.map((attempt) => ({ ...named(attempt), skipped: { '@message': 'The attempt was not made' } })),
  ];
}
