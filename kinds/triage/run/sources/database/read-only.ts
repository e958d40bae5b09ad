import { addAbortListener } from 'node:events';
import { toMs } from '../../../../../domain/suite/fields.js';
import type { SourceSetting } from '../../../schema/sources.js';
import { type Asking, type Database, firstOf, longestLine, QueryError, sourceDown } from '../source.js';

/** Runs exactly one statement, by the extended protocol, and gives the first column of each row. */
export type Run = (statement: string) => Promise<string[]>;

/** A PostgreSQL, real or embedded. */
export interface SqlConnection {
  /** Lends a connection that nobody else is using. */
  session<T>(work: (run: Run) => Promise<T>, signal: AbortSignal): Promise<T>;
}

export function readOnlyDatabase(connection: SqlConnection, setting: SourceSetting<'database'>): Database {
  const reading = <T>({ signal }: Asking, work: (run: Run) => Promise<T>) =>
    untilAborted(
      connection.session((run) => inReadOnly(run, setting.timeout, work), signal),
      signal,
    );
  return {
    ping: (asking) => reading(asking, async () => {}),
    tables: async (asking) =>
      (await reading(asking, (run) => run(readableTables))).map((row) => JSON.parse(row)),
    query: (sql, asking) =>
      reading(asking, (run) =>
        select(run, sql, setting.limit).catch((error: unknown) => {
          throw blame(error, setting.timeout);
        }),
      ),
  };
}

/** An agent whose time is up does not wait for its query, which the statement timeout will end. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}

/** Whatever a query leaves in the session, a setting or an advisory lock, is gone before the next. */
async function inReadOnly<T>(run: Run, timeout: string, work: (run: Run) => Promise<T>): Promise<T> {
  try {
    await run('BEGIN READ ONLY');
    await run(
      `SELECT set_config('statement_timeout', '${toMs(timeout)}', true), set_config('timezone', 'UTC', true)`,
    );
    const [outcome] = await Promise.allSettled([work(run)]);
    if (outcome.status === 'rejected' && !(outcome.reason instanceof QueryError)) throw outcome.reason;
    await run('ROLLBACK');
    await run('SELECT pg_advisory_unlock_all()');
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  } catch (error) {
    throw error instanceof QueryError ? error : sourceDown('database', error);
  }
}

/**
 * The server's own grammar does the refusing: a cursor can only be declared for one SELECT with no
 * writing CTE. That first cursor is never read. It proves the text whole, so that it cannot break out
 * of the second, which has the server cut long rows before they reach this process.
 */
async function select(run: Run, sql: string, limit: number): ReturnType<Database['query']> {
  if (sql.includes('\0')) throw new QueryError('SQL cannot hold a NUL character');
  const query = sql.trim().replace(/;\s*(--[^'\n]*)?$/, '');
  await run(`DECLARE asked NO SCROLL CURSOR FOR ${query}`);
  const tables = await run(lockedTables);
  await run(`DECLARE shown NO SCROLL CURSOR FOR SELECT ${rowAsLine} FROM (\n${query}\n) AS retrial_row`);
  const lines = await run(`FETCH ${limit + 1} FROM shown`);
  return { ...firstOf(lines.map(oneLine), limit), tables };
}

const rowAsLine = `left(coalesce((
  SELECT string_agg(key || '=' || coalesce(value, 'NULL'), ' | ') FROM json_each_text(row_to_json(retrial_row.*))
), ''), ${longestLine + 1})`;

function oneLine(row: string): string {
  const line = row.replace(/\s*\n\s*/g, ' ');
  return row.length > longestLine ? `${line.slice(0, longestLine)} [cut]` : line;
}

const usersRelations = `c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'`;

/** Planning locks all that a query reads: views as well as the tables under them, with no SQL parsed here. */
const lockedTables = `
  SELECT DISTINCT n.nspname || '.' || c.relname
  FROM pg_locks l JOIN pg_class c ON c.oid = l.relation JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE l.pid = pg_backend_pid() AND ${usersRelations} ORDER BY 1`;

const readableTables = `
  SELECT json_build_object(
    'name', c.oid::regclass::text,
    'columns', string_agg(quote_ident(a.attname) || ' ' || format_type(a.atttypid, NULL), ', ' ORDER BY a.attnum)
  )::text
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
  WHERE ${usersRelations} AND NOT c.relispartition AND a.attnum > 0 AND NOT a.attisdropped
    AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
  GROUP BY c.oid ORDER BY c.oid::regclass::text`;

/** SQLSTATEs of a lost connection, a shutdown, a replica's conflict, no free slot, and a broken server. */
const serversFault = /^(08(?!P01)|57P|40|53300|58|XX00[12])/;
const syntaxError = '42601';
export const queryCanceled = '57014';

function blame(error: unknown, timeout: string): unknown {
  if (!(error instanceof Error) || !('code' in error) || !('severity' in error)) return error;
  const code = String(error.code);
  if (serversFault.test(code)) return error;
  if (code === queryCanceled) return new QueryError(`The query took longer than ${timeout}. Narrow it`);
  const hint =
    ('hint' in error && error.hint) || (code === syntaxError && 'This tool runs exactly one SELECT.');
  return new QueryError(hint ? `${error.message}\nHint: ${hint}` : error.message);
}
