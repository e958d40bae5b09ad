import { scoreNamesIn, scoreOf } from '../../../domain/report/scores.js';
import { labelOf, labelsOf } from '../../../domain/report/selection.js';
import { plural } from '../../../domain/report/text.js';
import { tagsOf } from '../../../domain/runs/labels.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import { type CsvValue, csvText } from '../../render/csv.js';
import { jsonLines } from '../../render/json.js';
import type { Exported, ExportSource } from './exporter.js';

type Row = AttemptResult & { runId: string; labels: Record<string, string>; failure?: string };

const csvColumns: Record<string, (row: Row) => CsvValue> = {
  run: (row) => row.runId,
  case: (row) => row.case,
  variant: (row) => row.variant,
  attempt: (row) => row.attempt,
  outcome: (row) => row.outcome,
  extra: (row) => row.extra,
  reason: (row) => row.reason,
  failure: (row) => row.failure,
  stop: (row) => row.stop?.reason,
  ms: (row) => row.ms,
  toolCalls: (row) => row.toolCalls,
  modelCalls: (row) => row.agent.calls,
  inputTokens: (row) => row.agent.input,
  outputTokens: (row) => row.agent.output,
  replayedTokens: (row) => row.agent.replayed,
  usd: (row) => row.agent.usd,
  judgeUsd: (row) => row.judge.usd,
};

export function attemptsJsonl(source: ExportSource): Exported {
  return { text: jsonLines(rowsOf(source)), warnings: gapsIn(source) };
}

export function attemptsCsv(source: ExportSource): Exported {
  const labels = labelsOf(source.run).map(({ name }) => name);
  const scores = scoreNamesIn(source.results);
  const titles = [
    ...Object.keys(csvColumns),
    ...labels.map((name) => `label:${name}`),
    ...scores.map((name) => `score:${name}`),
  ];
  const rows = rowsOf(source).map((row) => [
    ...Object.values(csvColumns).map((column) => column(row)),
    ...labels.map((name) => labelOf(row, name)),
    ...scores.map((name) => scoreOf(row, name)),
  ]);
  return { text: csvText([titles, ...rows]), warnings: gapsIn(source) };
}

function rowsOf({ run, results }: ExportSource): Row[] {
  const labels = new Map(run.cases.map((entry) => [entry.id, entry.labels]));
  return results.map((result) => ({
    runId: run.id,
    ...result,
    scores: result.scores ?? {},
    failure: tagsOf(result).label?.tag ?? tagsOf(result).failure,
    labels: labels.get(result.case) ?? {},
  }));
}

function gapsIn({ run, results, variant, attempt }: ExportSource): string[] {
  const variants = variant === undefined ? run.suite.variants.length : 1;
  const attempts = attempt === undefined ? run.suite.attempts : Number(attempt <= run.suite.attempts);
  const missing = run.cases.length * variants * attempts - results.filter(({ extra }) => !extra).length;
  return missing > 0
    ? [`Run ${run.id} is unfinished: no row for ${plural(missing, 'attempt')} not made.`]
    : [];
}
