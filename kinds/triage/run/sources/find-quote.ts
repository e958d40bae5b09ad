/** Checks the citations of an agent whose own look-ups are not on the record. */

import { issueText } from '../../schema/issue.js';
import { namedSource } from '../../schema/sources.js';
import type { Citation } from '../answer.js';
import { type Origin, occursIn } from '../observations.js';
import {
  type Asking,
  type Code,
  type Database,
  type Issues,
  type Logs,
  QueryError,
  type Sources,
  sourceDown,
} from './source.js';

/** How many of a search's hits are opened to look for the whole quote. */
const mostOpened = 5;

/**
 * Where the quote is in the source that the citation names, as `logs` or `database: orders`.
 * Where it names no table, the `expected` ones are tried first, since a look-alike may hold the same words.
 */
export async function findQuote(
  sources: Sources,
  citation: Citation,
  asking: Asking,
  expected: (table: string) => boolean = () => false,
): Promise<Origin | undefined> {
  const source = namedSource(citation.source);
  const place = citation.source.replace(/^\W*[a-z]+[\s:/#]*/i, '').trim();
  const { quote } = citation;
  const { database, logs, issues, code } = sources;
  if (source === 'database' && database) {
    const tables = await tablesHolding(database, { quote, place, expected }, asking);
    return tables && { source, tables };
  }
  const finding =
    (source === 'logs' && logs && isInLogs(logs, quote, asking)) ||
    (source === 'issues' && issues && isInIssues(issues, quote, place, asking)) ||
    (source === 'code' && code && isInCode(code, quote, place, asking));
  try {
    return (await finding) ? { source, tables: [] } : undefined;
  } catch (error) {
    if (error instanceof QueryError) return undefined;
    throw error;
  }
}

const linesOf = (quote: string) => quote.split('\n').filter((line) => line.trim());

/** The longest words are the rarest, and hosts refuse long searches. */
function searchWords(text: string): string[] {
  const words = text.match(/[^\s"\\]{1,40}/g) ?? [];
  return words.sort((a, b) => b.length - a.length).slice(0, 5);
}

async function isInLogs(logs: Logs, quote: string, asking: Asking): Promise<boolean> {
  for (const line of linesOf(quote)) {
    const { items } = await logs.search(line.trim().split(/\s+/), asking);
    if (!items.some((text) => occursIn(text, line))) return false;
  }
  return true;
}

async function isInIssues(issues: Issues, quote: string, place: string, asking: Asking): Promise<boolean> {
  const ids = place ? [place] : (await issues.search(searchWords(quote), asking)).items.map(({ id }) => id);
  for (const id of ids.slice(0, mostOpened)) {
    const issue = await issues.read(id, asking);
    if (issue && occursIn(issueText(issue), quote)) return true;
  }
  return false;
}

async function isInCode(code: Code, quote: string, place: string, asking: Asking): Promise<boolean> {
  const [longest = ''] = linesOf(quote).sort((a, b) => b.length - a.length);
  const paths = place
    ? [place.replace(/:[\d-]+$/, '')]
    : (await code.search(searchWords(longest), asking)).items.map(({ path }) => path);
  for (const path of [...new Set(paths)].slice(0, mostOpened)) {
    if (occursIn((await code.read(path, asking)) ?? '', quote)) return true;
  }
  return false;
}

/**
 * Every client prints rows its own way, so a quote is in a table when one row's values and column
 * names hold all its words. A search that times out decides nothing, and so is a fault.
 */
async function tablesHolding(
  database: Database,
  { quote, place, expected }: { quote: string; place: string; expected(table: string): boolean },
  asking: Asking,
): Promise<string[] | undefined> {
  const words = quote.toLowerCase().match(/[a-z0-9]+/g);
  if (!words) return undefined;
  const all = (await database.tables(asking)).map(({ name }) => name);
  all.sort((a, b) => Number(expected(b)) - Number(expected(a)));
  const named = all.filter((name) => [name, `public.${name}`].includes(place));
  const holdsWords = `regexp_split_to_array(lower(r.*::text || ' ' || to_jsonb(r.*)::text), '[^a-z0-9]+') @> '{"${words.join('","')}"}'`;
  for (const table of named.length > 0 ? named : all) {
    const found = await database
      .query(`SELECT 1 FROM ${table} AS r WHERE ${holdsWords} LIMIT 1`, asking)
      .catch((error: unknown) => {
        throw error instanceof QueryError
          ? sourceDown('database', `checking a citation in ${table}: ${error.message}`)
          : error;
      });
    if (found.items.length > 0) return found.tables;
  }
  return undefined;
}
