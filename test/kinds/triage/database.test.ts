import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { freePort } from '../../../adapters/programs/servers.js';
import { pgliteEngine } from '../../../kinds/triage/run/sources/database/pglite.js';
import { postgresEngine } from '../../../kinds/triage/run/sources/database/postgres.js';
import { readOnlyDatabase } from '../../../kinds/triage/run/sources/database/read-only.js';
import { findQuote } from '../../../kinds/triage/run/sources/find-quote.js';
import { lacksPrograms } from '../../support/programs.js';
import { settingOf, toolsOver } from './support/asking.js';
import { startPostgres } from './support/postgres.js';

const script = `
  CREATE TABLE orders (id serial PRIMARY KEY, status text, note text, at timestamptz);
  INSERT INTO orders (status, note, at) VALUES ('paid', E'two\\nlines', '2025-03-04 08:00-05'), ('stuck', NULL, NULL);
  CREATE VIEW stuck_orders AS SELECT * FROM orders WHERE status = 'stuck';
  CREATE FUNCTION wipe() RETURNS int LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM orders; SELECT 1'`;

const state = `SELECT (SELECT string_agg(status, ',' ORDER BY id) FROM orders) AS statuses,
  (SELECT last_value FROM orders_id_seq) AS sequence, to_regclass('copy') AS copy`;
const untouched = 'statuses=paid,stuck | sequence=2 | copy=NULL';

const writes = {
  'an UPDATE': "UPDATE orders SET status = 'x'",
  'a write hidden in a CTE': 'WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone',
  'a second statement': 'SELECT 1; DELETE FROM orders',
  'a COMMIT and then a write': 'SELECT 1; COMMIT; DELETE FROM orders; SELECT 1',
  'a SET': 'SET default_transaction_read_only = off',
  'SET TRANSACTION': 'SET TRANSACTION READ WRITE',
  'set_config, then a function that writes':
    "SELECT set_config('transaction_read_only', 'off', true), wipe()",
  'a function that writes as its owner': 'SELECT wipe()',
  'a sequence': "SELECT nextval('orders_id_seq')",
  'SELECT INTO': 'SELECT * INTO copy FROM orders',
  'row locks': 'SELECT * FROM orders FOR UPDATE',
  'a DO block': 'DO $$ BEGIN DELETE FROM orders; END $$',
  'EXPLAIN ANALYZE': 'EXPLAIN ANALYZE DELETE FROM orders',
  'a query that closes our bracket': 'SELECT 1) AS retrial_row, (SELECT wipe()',
};

/** What holds for both engines. `open` takes settings and gives a database. */
function contract(open) {
  let database;
  const query = (sql) => toolsOver({ database }).call('query_database', { sql });
  beforeAll(() => {
    database = open({ limit: 3, timeout: '1m' });
  });

  it('gives a row on each line, with times in UTC, and records the tables read', async () => {
    expect(await query('SELECT * FROM orders ORDER BY id; -- both')).toMatchObject({
      output:
        'id=1 | status=paid | note=two lines | at=2025-03-04T13:00:00+00:00\nid=2 | status=stuck | note=NULL | at=NULL',
      facts: { source: 'database', tables: ['public.orders'] },
    });
    expect((await query('TABLE stuck_orders')).facts.tables).toEqual([
      'public.orders',
      'public.stuck_orders',
    ]);
    expect((await query("SELECT 'orders'")).facts.tables).toEqual([]);
  });

  it('lists tables with their columns', async () => {
    const { output } = await toolsOver({ database }).call('list_tables', { containing: 'STUCK' });
    expect(output).toBe('stuck_orders(id integer, status text, note text, at timestamp with time zone)');
  });

  it.each(Object.entries(writes))('refuses %s, and nothing changes', async (_, sql) => {
    expect((await query(sql)).isError).toBe(true);
    expect((await query(state)).output).toBe(untouched);
  });

  it('forgets a setting and a lock that a query made', async () => {
    await query("SELECT set_config('search_path', 'nowhere', false), pg_advisory_lock(1)");
    expect((await query(state)).output).toBe(untouched);
    expect((await query("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")).output).toBe('count=0');
  });

  it.each([
    ['SELECT statsu FROM orders', /column "statsu" does not exist\nHint: .*orders\.status/],
    ['SELEC 1', /syntax error.*\n.*one SELECT/],
    ['SELECT 1 / (id - 2) FROM orders', /division by zero/],
    ['SELECT $1::int', /parameter/],
    ["SELECT 'a\0b'", /NUL/],
  ])("hands the agent's bad SQL back to it: %s", async (sql, message) => {
    expect(await query(sql)).toMatchObject({ isError: true, output: expect.stringMatching(message) });
  });

  it('stops at the row limit without making the other rows, and cuts a huge value', async () => {
    const { output } = await query('SELECT generate_series(1, 1000000000) AS n');
    expect(output).toBe('n=1\nn=2\nn=3\n[There is more. Narrow the request to see it.]');
    expect((await query("SELECT repeat('x', 5000000) AS x")).output).toBe(`x=${'x'.repeat(1998)} [cut]`);
  });

  it('ends a query at its time limit, even one that lifts the limit, and goes on working', async () => {
    const { call } = toolsOver({ database: open({ timeout: '2s' }) });
    const sql = "SELECT set_config('statement_timeout', '0', false), pg_sleep(600)";
    expect(await call('query_database', { sql })).toMatchObject({
      isError: true,
      output: expect.stringContaining('2s'),
    });
    expect((await call('query_database', { sql: 'SELECT count(*) FROM orders' })).output).toBe('count=2');
  });

  it("finds an outside agent's quote of a row, however its client printed it, but not of two rows mixed", async () => {
    const find = (quote) => findQuote({ database }, { source: 'database', quote }, toolsOver({}).asking);
    expect(await find('{"id": 1, "status": "paid"}')).toEqual({
      source: 'database',
      tables: ['public.orders'],
    });
    expect(await find(' 1 | paid ')).toBeDefined();
    expect(await find('id=1 status=stuck')).toBeUndefined();
  });
}

describe('PGlite', () => {
  const open = (written, sql = script) => {
    const setting = settingOf('database', { type: 'pglite', path: '.', ...written });
    return readOnlyDatabase(pgliteEngine([{ name: 'schema.sql', sql }], setting.timeout), setting);
  };
  contract(open);

  it.skipIf(process.platform !== 'linux')(
    'blames no query for a process that was killed, and starts another',
    async () => {
      const children = () =>
        readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').match(/\d+/g) ?? [];
      const [database, { asking }, before] = [open({}), toolsOver({}), children()];
      await database.ping(asking);
      const [pid] = children().filter((child) => !before.includes(child));
      process.kill(Number(pid), 'SIGKILL');
      await vi.waitFor(() => expect(children()).not.toContain(pid), 60_000);
      await expect(database.query('SELECT 1', asking)).rejects.toMatchObject({ kind: 'infrastructure' });
      await expect(database.query('SELECT 1', asking)).resolves.toMatchObject({ tables: [] });
    },
  );

  it('names the script that does not load', async () => {
    await expect(open({}, 'CREATE TABEL x ()').ping(toolsOver({}).asking)).rejects.toMatchObject({
      kind: 'permanent',
      message: expect.stringContaining('schema.sql: syntax error'),
    });
  });
});

describe.skipIf(lacksPrograms('postgres', 'initdb'))('PostgreSQL, as a role that may write', () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres(script);
  });
  afterAll(() => server?.close());
  const open = (written, url = server.url) => {
    const setting = settingOf('database', { type: 'postgres', urlEnv: 'REPLICA', ...written });
    return readOnlyDatabase(postgresEngine(setting, { REPLICA: url }), setting);
  };
  const ask = (database, sql = 'SELECT 1') => toolsOver({ database }).call('query_database', { sql });
  contract(open);

  it('keeps to its connections however many queries wait', async () => {
    const database = open({ connections: 3 });
    const results = await Promise.all(
      Array.from({ length: 60 }, () => ask(database, 'SELECT pg_backend_pid(), pg_sleep(0.01)')),
    );
    expect(new Set(results.map(({ output }) => output)).size).toBe(3);
  });

  it('takes a connection lost in mid-query for a fault, and then reconnects', async () => {
    const database = open({ connections: 1, timeout: '5m' });
    const lost = ask(database, 'SELECT pg_sleep(200)').catch((error) => error);
    const end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await expect.poll(() => server.rows(end), { timeout: 60_000 }).toHaveLength(1);
    expect(await lost).toMatchObject({
      kind: 'infrastructure',
      message: expect.stringContaining('sources.database is down'),
    });
    expect((await ask(database, 'SELECT 1 AS one')).output).toBe('one=1');
  });

  it('takes a server that is down for a fault, not for a result', async () => {
    const database = open({}, `postgres://owner@127.0.0.1:${await freePort()}/postgres`);
    await expect(ask(database)).rejects.toMatchObject({ kind: 'infrastructure' });
  });

  it.each([
    ['a superuser', 'admin', /superuser/],
    ['a role that does not exist', 'nobody', /refuses the URL in REPLICA/],
  ])('refuses %s', async (_, user, message) => {
    await expect(ask(open({}, server.urlOf(user)))).rejects.toMatchObject({
      kind: 'permanent',
      message: expect.stringMatching(message),
    });
  });
});
