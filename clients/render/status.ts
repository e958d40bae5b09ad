import { runWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import { paragraph, table } from '../../domain/report/layout/table.js';
import { formatMs, formatNumber, formatUsd, oneLine, plural, printable } from '../../domain/report/text.js';
import { doneOf, type RunStatus } from '../../domain/runs/status.js';
import { terminalText } from './terminal.js';

const attempts = ({ tally }: RunStatus) => `${formatNumber(doneOf(tally))}/${formatNumber(tally.planned)}`;

export function statusText(status: RunStatus): string {
  const { runId, suite, state, reason, tally, timeLeftMs, concurrency, maxUsd, steps, uiUrl } = status;
  const lines = [
    `${runId} (${oneLine(suite)}): ${state}`,
    reason && printable(reason),
    `${attempts(status)} attempts: ${formatNumber(tally.pass)} passed, ${formatNumber(tally.fail)} failed, ` +
      `${plural(tally.error, 'error')}, ${formatNumber(tally.unscored)} unscored`,
    `${formatUsd(tally.usd)} spent${maxUsd ? ` of a cap of ${formatUsd(maxUsd)}` : ''}, ${concurrency} at once`,
    timeLeftMs && `About ${formatMs(timeLeftMs)} left`,
    uiUrl && `Temporal UI: ${uiUrl}`,
  ];
  const stepTable = table(steps, [
    {
      title: 'Attempt',
      words: true,
      cell: ({ workflowId }) => workflowId.slice(runWorkflowId(runId).length + 1),
    },
    { title: 'Step', words: true, cell: ({ name }) => name },
    { title: 'Worker', words: true, cell: ({ worker }) => worker ?? 'waiting for a free worker' },
    { title: 'Doing', words: true, cell: ({ doing }) => doing ?? '', when: ({ doing }) => Boolean(doing) },
  ]);
  return `${lines.filter(Boolean).join('\n')}\n${steps.length > 0 ? `\n${terminalText(stepTable)}` : ''}`;
}

export function listText(runs: RunStatus[]): string {
  if (runs.length === 0) return terminalText(paragraph('There are no runs yet. Try: retrial demo'));
  return terminalText(
    table(runs, [
      { title: 'Run', words: true, cell: ({ runId }) => runId },
      { title: 'Suite', words: true, cell: ({ suite }) => suite },
      {
        title: 'Started (UTC)',
        words: true,
        cell: ({ createdAt }) => createdAt.slice(0, 16).replace('T', ' '),
      },
      { title: 'State', words: true, cell: ({ state }) => state },
      { title: 'Attempts', cell: attempts },
      { title: 'Passed', cell: ({ tally }) => formatNumber(tally.pass) },
      {
        title: 'Errors',
        cell: ({ tally }) => formatNumber(tally.error),
        when: ({ tally }) => tally.error > 0,
      },
      { title: 'Spent', cell: ({ tally }) => formatUsd(tally.usd), when: ({ tally }) => tally.usd > 0 },
    ]),
  );
}
