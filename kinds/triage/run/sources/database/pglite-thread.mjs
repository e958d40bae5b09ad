// PGlite ignores statement_timeout and blocks its thread while it works, so it gets a thread that can be ended.
import { readFile } from 'node:fs/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

const database = await PGlite.create({ loadDataDir: new Blob([await readFile(workerData.empty)]) });
const failure = ({ message, code, severity, hint }) => ({ error: { message, code, severity, hint } });

async function fill() {
  for (const { name, sql } of workerData.scripts) {
    // pg_dump wraps its output in two commands that only psql knows.
    await database.exec(sql.replace(/^\\(?:un)?restrict \w+$/gm, '')).catch((error) => {
      throw new Error(`${name}: ${error.message}`);
    });
  }
  await database.exec(
    'RESET ALL; CREATE ROLE retrial IN ROLE pg_read_all_data; SET SESSION AUTHORIZATION retrial',
  );
  return { rows: [] };
}

async function run(statement) {
  const { rows } = await database.query(statement, [], { rowMode: 'array' });
  return { rows: rows.map(([value]) => String(value)) };
}

parentPort.postMessage(await fill().catch(failure));
parentPort.on('message', async (statement) => parentPort.postMessage(await run(statement).catch(failure)));
