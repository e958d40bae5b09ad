import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { requireProgram } from '../../adapters/programs/programs.js';
import { freePort, spawnTethered, waitUntil } from '../../adapters/programs/servers.js';

/** A Temporal server that Retrial did not start and that knows nothing of it, as a team's cluster would be. */
export async function startCluster(dynamicConfig = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'retrial-cluster-'));
  const logFile = join(dir, 'log');
  const port = await freePort();
  const argv = [
    ...[await requireProgram('temporal', process.env), 'server', 'start-dev', '--headless'],
    ...[
      '--disable-config-file',
      '--disable-config-env',
      '--ip=127.0.0.1',
      `--port=${port}`,
      '--namespace=evals',
    ],
    ...[
      `--db-filename=${join(dir, 'db')}`,
      '--sqlite-pragma=journal_mode=WAL',
      '--sqlite-pragma=synchronous=NORMAL',
    ],
    ...Object.entries(dynamicConfig).map(([key, value]) => `--dynamic-config-value=${key}=${value}`),
  ];
  let server;
  async function start() {
    await rm(logFile, { force: true });
    server = spawnTethered(argv, { logFile, env: { PATH: process.env.PATH } });
    await waitUntil('Temporal', async () => (await readFile(logFile, 'utf8')).includes('Server:'));
  }
  await start();
  const connection = await Connection.connect({ address: `127.0.0.1:${port}` });
  return {
    env: { TEMPORAL_ADDRESS: `127.0.0.1:${port}`, TEMPORAL_NAMESPACE: 'evals' },
    client: new Client({ connection, namespace: 'evals' }),
    kill: () => server.stop(0),
    start,
    async close() {
      await connection.close();
      await server.stop(0);
      await rm(dir, { recursive: true, force: true });
    },
  };
}
