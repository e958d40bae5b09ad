import pLimit from 'p-limit';
import pg from 'pg';
import type { Env } from '../../../../../domain/env.js';
import { Fault } from '../../../../../domain/orchestration/faults.js';
import { messageOf } from '../../../../../domain/problems.js';
import { toMs } from '../../../../../domain/suite/fields.js';
import type { SourceSetting } from '../../../schema/sources.js';
import { QueryError, secretOf, sourceDown } from '../source.js';
import type { SqlConnection } from './read-only.js';

/** How long past its own time limit a server may stay silent before it is taken for down. */
const graceMs = 10_000;

export function postgresEngine(setting: SourceSetting<'database', 'postgres'>, env: Env): SqlConnection {
  const pool = new pg.Pool({
    connectionString: secretOf(setting.urlEnv, 'sources.database.urlEnv', env),
    application_name: 'retrial',
    max: setting.connections,
    allowExitOnIdle: true,
    connectionTimeoutMillis: graceMs,
    query_timeout: toMs(setting.timeout) + graceMs,
  });
  // An unhandled error event would end the process, so it is ignored: the pool drops a broken connection, and its
  // query rejects.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  // The pool's own queue would count the wait for a free connection against its connection timeout.
  const turn = pLimit(setting.connections);
  const vetted = new WeakSet<pg.PoolClient>();

  return {
    session: (work, signal) =>
      turn(async () => {
        signal.throwIfAborted();
        const client = await connect(pool, setting.urlEnv);
        let sound = true;
        try {
          if (!vetted.has(client)) await refuseSuperuser(client, setting.urlEnv);
          vetted.add(client);
          return await work((text) => firstColumn(client, text));
        } catch (error) {
          sound = error instanceof QueryError;
          throw error;
        } finally {
          client.release(!sound);
        }
      }),
  };
}

async function firstColumn(client: pg.PoolClient, text: string): Promise<string[]> {
  const query = { text, rowMode: 'array', queryMode: 'extended' } as const;
  return (await client.query<[unknown]>(query)).rows.map(([value]) => String(value));
}

async function connect(pool: pg.Pool, variable: string): Promise<pg.PoolClient> {
  try {
    return await pool.connect();
  } catch (error) {
    const refused = error instanceof pg.DatabaseError && /^(28|3D)/.test(error.code ?? '');
    if (!refused) throw sourceDown('database', error);
    throw new Fault('permanent', `The database refuses the URL in ${variable}: ${messageOf(error)}`);
  }
}

/** A read-only transaction does not stop a superuser's functions from writing files or ending sessions. */
async function refuseSuperuser(client: pg.PoolClient, variable: string): Promise<void> {
  const question = 'SELECT rolsuper FROM pg_roles WHERE rolname = session_user';
  const [isSuperuser] = await firstColumn(client, question).catch((error: unknown) => {
    throw sourceDown('database', error);
  });
  if (isSuperuser !== 'true') return;
  throw new Fault(
    'permanent',
    `${variable} logs in as a superuser, which no transaction can keep read-only. ` +
      "Give it a role of its own: CREATE ROLE triage LOGIN PASSWORD '...' IN ROLE pg_read_all_data",
  );
}
