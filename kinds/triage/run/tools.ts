import { posix } from 'node:path';
import { z } from 'zod';
import { defineTool, type Tool, type ToolOutput } from '../../../activities/attempt/tool.js';
import { issueHeading, issueText } from '../schema/issue.js';
import { latestMs, moment } from '../schema/moment.js';
import type { SourceName } from '../schema/sources.js';
import { flattened } from './observations.js';
import {
  type Asking,
  type Code,
  type Database,
  type Found,
  type Issues,
  type Logs,
  longestLine,
  QueryError,
  type Sources,
} from './sources/source.js';

/** All of an `Asking` that stays the same from one call to the next. */
export type Viewpoint = Omit<Asking, 'signal'>;

interface SourceTool<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  ask(input: Input, asking: Asking): Promise<Found<string> & { tables?: string[] }>;
}

type Define = <Input>(tool: SourceTool<Input>) => Tool;

export function sourceTools({ database, logs, issues, code }: Sources, viewpoint: Viewpoint): Tool[] {
  const from =
    (source: SourceName): Define =>
    (tool) =>
      asTool(source, tool, viewpoint);
  return [
    ...(database ? databaseTools(database, from('database')) : []),
    ...(logs ? logTools(logs, from('logs')) : []),
    ...(issues ? issueTools(issues, from('issues')) : []),
    ...(code ? codeTools(code, from('code')) : []),
  ];
}

function asTool<Input>(source: SourceName, { ask, ...tool }: SourceTool<Input>, viewpoint: Viewpoint): Tool {
  return defineTool({
    ...tool,
    description: `${tool.description} Cite it as "${source}".`,
    changesState: false,
    async run(input, signal) {
      try {
        const { tables = [], ...found } = await ask(input, { ...viewpoint, signal });
        return { ...shown(found), facts: { source, tables } };
      } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        return { output: error.message, isError: true, facts: { source, tables: [] } };
      }
    },
  });
}

/** It never repeats the query, or an agent could quote its own words as evidence. */
export const nothingFound = 'Nothing found.';
const longestOutput = 30_000;

function shown({ items, more }: Found<string>): Pick<ToolOutput, 'output' | 'cutBytes'> {
  const whole = items
    .map((item) => (item.length > longestLine ? `${item.slice(0, longestLine)} [cut]` : item))
    .join('\n');
  const kept = whole.length > longestOutput ? whole.slice(0, whole.lastIndexOf('\n', longestOutput)) : whole;
  const cutBytes = Buffer.byteLength(whole.slice(kept.length)) || undefined;
  const note = more || cutBytes ? '\n[There is more. Narrow the request to see it.]' : '';
  return { output: items.length === 0 ? nothingFound : kept + note, cutBytes };
}

const search = z
  .string()
  .trim()
  .min(1)
  .describe('Words that must all occur, in any letter case. Put a phrase in double quotes');

const wordsOf = (query: string) =>
  [...query.matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);
const all = (items: string[]): Found<string> => ({ items, more: false });

function databaseTools(database: Database, define: Define): Tool[] {
  return [
    define({
      name: 'list_tables',
      description: "Lists the database's tables and views, with their columns.",
      input: z.object({
        containing: z.string().optional().describe('Only those with this in a name or column'),
      }),
      async ask({ containing = '' }, asking) {
        const lines = (await database.tables(asking)).map(({ name, columns }) => `${name}(${columns})`);
        return all(lines.filter((line) => line.toLowerCase().includes(containing.toLowerCase())));
      },
    }),
    define({
      name: 'query_database',
      description: 'Runs one read-only SELECT on the PostgreSQL database, and gives a row on each line.',
      input: z.object({ sql: z.string().trim().min(1) }),
      ask: ({ sql }, asking) => database.query(sql, asking),
    }),
  ];
}

function logTools(logs: Logs, define: Define): Tool[] {
  return [
    define({
      name: 'search_logs',
      description: "Finds the newest lines of the application's logs that match.",
      input: z.object({
        query: search,
        until: moment.optional().describe('Nothing later than this ISO time'),
      }),
      ask({ query, until }, asking) {
        const asOf = until ? Math.min(latestMs(until), asking.asOf ?? Number.POSITIVE_INFINITY) : asking.asOf;
        return logs.search(wordsOf(query), { ...asking, asOf });
      },
    }),
  ];
}

function issueTools(issues: Issues, define: Define): Tool[] {
  return [
    define({
      name: 'search_issues',
      description: 'Finds tickets in the issue tracker.',
      input: z.object({ query: search }),
      async ask({ query }, asking) {
        const { items, more } = await issues.search(wordsOf(query), asking);
        return {
          items: items.map((issue) => `${issueHeading(issue)}: ${flattened(issue.body).slice(0, 300)}`),
          more,
        };
      },
    }),
    define({
      name: 'read_issue',
      description: 'Reads a ticket with its comments.',
      input: z.object({ id: z.union([z.string(), z.int()]) }),
      async ask({ id }, asking) {
        const issue = await issues.read(String(id).trim().replace(/^#/, ''), asking);
        return all(issue ? issueText(issue).split('\n') : []);
      },
    }),
  ];
}

const linesPerRead = 400;

function codeTools(code: Code, define: Define): Tool[] {
  return [
    define({
      name: 'search_code',
      description: "Finds lines of the application's source code.",
      input: z.object({ query: search }),
      async ask({ query }, asking) {
        const { items, more } = await code.search(wordsOf(query), asking);
        return {
          items: items.map(({ path, line, text }) => `${path}${line ? `:${line}` : ''}: ${text.trim()}`),
          more,
        };
      },
    }),
    define({
      name: 'read_file',
      description: `Reads up to ${linesPerRead} lines of a file of the source code.`,
      input: z.object({
        path: z.string().min(1),
        line: z.int().min(1).default(1).describe('The first to read'),
      }),
      async ask({ path, line }, asking) {
        const text = await code.read(posix.resolve('/', path).slice(1), asking);
        const lines = text?.split(/\r?\n/).slice(line - 1) ?? [];
        return { items: lines.slice(0, linesPerRead), more: lines.length > linesPerRead };
      },
    }),
  ];
}
