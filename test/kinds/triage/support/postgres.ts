import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { requireProgram } from '../../../../adapters/programs/programs.js';
import { freePort, spawnTethered, waitUntil } from '../../../../adapters/programs/servers.js';

/** PostgreSQL refuses to run as root, so root becomes somebody else in a user namespace. */
async function unprivileged() {
  if (process.getuid?.() !== 0) return [];
  return [
    await requireProgram('bwrap', process.env),
    '--unshare-user',
    '--uid',
    '65534',
    '--dev-bind',
    '/',
    '/',
  ];
}

/** A real PostgreSQL. `url` logs in as `owner`, who made the tables and so may write to them all. */
export async function startPostgres(script) {
  const [initdb, postgres] = [
    await requireProgram('initdb', process.env),
    await requireProgram('postgres', process.env),
  ];
  const dir = await mkdtemp(join(tmpdir(), 'retrial-pg-'));
  const data = join(dir, 'data');
  const port = await freePort();
  const wrapper = await unprivileged();
  const [program, ...args] = [
    ...wrapper,
    initdb,
    '-D',
    data,
    '-U',
    'admin',
    '-A',
    'trust',
    '-E',
    'UTF8',
    '--no-locale',
    '--no-sync',
  ];
  await execa(program, args);
  const flags = ['-h', '127.0.0.1', '-p', String(port), '-k', '', '-F'];
  const server = spawnTethered([...wrapper, postgres, '-D', data, ...flags], { logFile: join(dir, 'log') });
  const urlOf = (user) => `postgres://${user}:made-up-password-123@127.0.0.1:${port}/postgres`;
  const admin = await waitUntil(
    'PostgreSQL',
    () => {
      const client = new pg.Client(urlOf('admin')).on('error', () => {});
      return client.connect().then(
        () => client,
        () => false,
      );
    },
    { everyMs: 200 },
  );
  await admin.query('CREATE ROLE owner LOGIN; GRANT ALL ON SCHEMA public TO owner');
  await admin.query(`SET ROLE owner; ${script}; RESET ROLE`);
  return {
    url: urlOf('owner'),
    urlOf,
    rows: async (sql) => (await admin.query(sql)).rows,
    async close() {
      await admin.end();
      await server.stop();
      await rm(dir, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
