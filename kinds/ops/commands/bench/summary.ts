/** What `analyze` says of result rows: k8s-ai-bench's counts, with error bars. */
import type { Block } from '../../../../domain/report/blocks.js';
import { groupBy } from '../../../../domain/report/group.js';
import { formatEstimate, formatPercent } from '../../../../domain/report/text.js';
import { passRate } from '../../../../domain/statistics/pass-rate.js';
import { outcomeOf, type ResultRow } from './row.js';

const columns = (...titles: string[]): { title: string }[] => titles.map((title) => ({ title }));

/** Its Error column holds both an agent's crashes and failed setups. */
function counts(rows: ResultRow[]): number[] {
  const [success = 0, fail = 0] = ['success', 'fail'].map(
    (word) => rows.filter(({ result }) => result === word).length,
  );
  return [success, fail, rows.length - success - fail];
}

function rateOf(rows: ResultRow[]): string {
  const tallies = [...groupBy(rows, ({ name }) => name).values()].map((ofTask) => {
    const scored = ofTask.map(outcomeOf).filter((outcome) => outcome !== 'error');
    return { passes: scored.filter((outcome) => outcome === 'pass').length, scored: scored.length };
  });
  return formatEstimate(passRate(tallies));
}

function totals(rows: ResultRow[], prefix: string): string[] {
  const words = ['Success', 'Fail', 'Error'];
  return counts(rows).map(
    (count, at) => `${prefix}${words[at]}: ${count} (${formatPercent(count / rows.length)})`,
  );
}

export function overview(contenders: Map<string, ResultRow[]>): Block[] {
  const all = [...contenders.values()].flat();
  return [
    { type: 'heading', text: 'k8s-ai-bench Evaluation Results' },
    { type: 'heading', text: 'Model Performance Summary' },
    {
      type: 'table',
      columns: columns('Model', 'Success', 'Fail', 'Error', 'Pass rate [95% interval]'),
      rows: [
        ...[...contenders].map(([name, rows]) => [name, ...counts(rows).map(String), rateOf(rows)]),
        ['Total', ...counts(all).map(String), ''],
      ],
    },
    {
      type: 'paragraph',
      text: "The pass rate is the mean over tasks. It counts an agent's crash as a failure, and leaves out attempts that the harness could not complete.",
    },
    { type: 'heading', text: 'Overall Summary' },
    { type: 'list', items: [`Total Runs: ${all.length}`, ...totals(all, 'Overall ')] },
  ];
}

export function details(name: string, rows: ResultRow[]): Block[] {
  const isMatrix = rows.some(({ agentID }) => agentID !== undefined);
  const cellsOf = (row: ResultRow): string[] => {
    const result = `${row.result === 'success' ? '✅' : '❌'} ${row.result || 'harness error'}`;
    const { provider } = row.llmConfig;
    return isMatrix
      ? [row.agentID ?? '', row.name, `${row.iteration ?? ''}`, provider, requiredCli(row), result]
      : [row.name, provider, result];
  };
  const titles = isMatrix ? ['Agent', 'Task', 'Iteration', 'Provider', 'Required CLI'] : ['Task', 'Provider'];
  return [
    { type: 'heading', text: `Model: ${name}` },
    { type: 'table', columns: columns(...titles, 'Result'), rows: rows.map(cellsOf) },
    { type: 'list', items: [`Total: ${rows.length}`, ...totals(rows, '')] },
  ];
}

function requiredCli({ cliResults = [] }: ResultRow): string {
  const required = cliResults.filter((each) => each.required);
  if (required.length === 0) return 'n/a';
  return required.every(({ matched }) => matched) ? 'matched' : 'not matched';
}
