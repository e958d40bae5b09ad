import type { Agent } from '../../../activities/attempt/agents/agent.js';
import { BaselineTools } from '../../../activities/attempt/agents/baseline-tools.js';
import type { TriageCase } from '../schema/case.js';
import type { Verdict } from '../schema/verdict.js';
import { type Citation, writeAnswer } from './answer.js';
import { shownThreads } from './precedents.js';
import { nothingFound } from './tools.js';

/** Order numbers and codes such as SPRING15. */
const identifier = /\b(?:\d{3,12}|[A-Z]{3,}\d+)\b/g;

/** What the logs must say about an identifier for each verdict. The first that they do say wins. */
const signs: [Verdict, RegExp][] = [
  ['code_bug', /\b(?:ERROR|FATAL|Exception)\b/],
  ['user_error', /\b(?:refused|rejected|denied|declined)\b/i],
];

/** How a past thread's last message reads under each verdict. */
const endings: [Verdict, RegExp][] = [
  ['user_error', /\b(?:not a bug|as designed|as intended)\b/i],
  ['code_bug', /\b(?:bug|fix)\b/i],
];

/**
 * What a hurried person does: greps the logs for the report's numbers, looks them up in the tables that the
 * report mentions, and believes the loudest line. Where the logs are silent it believes the nearest past
 * thread, if it is shown any. It calls no model.
 */
export const baseline: Agent<TriageCase> = {
  async run(context) {
    const report = [context.testCase.report, context.start?.hint].filter(Boolean).join('\n');
    const tools = new BaselineTools(context);
    const ids = [...new Set(report.match(identifier))].slice(0, 3);
    const lines: string[] = [];
    for (const query of ids) lines.push(...(await linesFrom(tools, 'search_logs', { query })));
    const rows = await rowsFor(report, ids, tools);
    const [logged, sign] = signs.find(([, pattern]) => lines.some((line) => pattern.test(line))) ?? [];
    const [nearest] = (await shownThreads(context.testCase, context)) ?? [];
    const [recalled] =
      endings.find(([, pattern]) => pattern.test(nearest?.messages.at(-1)?.text ?? '')) ?? [];
    const evidence: Citation[] = [
      ...lines.filter((line) => sign?.test(line)).map((quote) => ({ source: 'logs', quote })),
      ...rows.map((quote) => ({ source: 'database', quote })),
    ];
    const summary = logged
      ? 'The logs say so.'
      : recalled
        ? `It reads like ${nearest?.id}.`
        : 'The logs are silent.';
    const answer = writeAnswer(logged ?? recalled ?? 'unknown', summary, evidence);
    return { answer, stop: tools.stop ?? { reason: 'answered' } };
  },
};

async function rowsFor(report: string, ids: string[], tools: BaselineTools): Promise<string[]> {
  const numbers = ids.filter((id) => /^\d+$/.test(id));
  if (numbers.length === 0) return [];
  const rows: string[] = [];
  for (const line of await linesFrom(tools, 'list_tables', {})) {
    const [, table = '', columns = ''] = /^(\w+)\((.*)\)$/.exec(line) ?? [];
    const keys = columns.match(/\b(?:\w+_)?id(?= (?:integer|bigint))/g);
    if (!keys || !report.toLowerCase().includes(table.replace(/s$/, ''))) continue;
    const where = keys.map((key) => `${key} IN (${numbers.join(', ')})`).join(' OR ');
    rows.push(
      ...(await linesFrom(tools, 'query_database', { sql: `SELECT * FROM ${table} WHERE ${where}` })),
    );
  }
  return rows;
}

/** A tool that is missing or refuses has found nothing. */
async function linesFrom(tools: BaselineTools, name: string, input: object): Promise<string[]> {
  const result = tools.has(name) ? await tools.call(name, input) : undefined;
  return !result || result.output === nothingFound ? [] : result.output.split('\n');
}
