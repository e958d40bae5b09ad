import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { requireProgram } from '../../adapters/programs/programs.js';
import { freePort, spawnTethered, type Tethered, waitUntil } from '../../adapters/programs/servers.js';

/** A real SeaweedFS with one bucket. `env` points Retrial at it. */
export async function startSeaweed() {
  const weed = await requireProgram('weed', process.env);
  const dir = await mkdtemp(join(tmpdir(), 'retrial-s3-'));
  await mkdir(join(dir, 'data'));
  const ports = {};
  for (const part of ['master', 'volume', 'filer', 's3']) {
    ports[`${part}.port`] = await freePort();
    ports[`${part}.port.grpc`] = await freePort();
  }
  const argv = [
    ...[weed, 'server', '-s3', '-dir=data', '-ip=127.0.0.1', '-ip.bind=127.0.0.1', '-s3.ip.bind=127.0.0.1'],
    ...['-master.telemetry=false', '-master.raftHashicorp', '-master.electionTimeout=200ms'],
    ...['-master.heartbeatInterval=100ms', '-master.volumeSizeLimitMB=256', '-volume.max=32'],
    ...['-volume.minFreeSpace=0', '-s3.port.iceberg=0'],
    ...Object.entries(ports).map(([flag, port]) => `-${flag}=${port}`),
  ];
  const endpoint = `http://127.0.0.1:${ports['s3.port']}`;
  const answers = (path, init) =>
    fetch(endpoint + path, { ...init, signal: AbortSignal.timeout(5000) }).then(
      (reply) => reply.ok,
      () => false,
    );
  let server: Tethered;

  async function start() {
    server = spawnTethered(argv, { logFile: join(dir, 'log'), cwd: dir, env: { PATH: process.env.PATH } });
    const ready = async () => {
      await answers('/retrial', { method: 'PUT' });
      return answers('/retrial/ready', { method: 'PUT', body: 'x'.repeat(4096) });
    };
    await waitUntil('SeaweedFS', ready, { everyMs: 200 });
  }

  await start();
  return {
    env: {
      RETRIAL_STORE: 's3://retrial/evals',
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: 'made-up-key-id',
      AWS_SECRET_ACCESS_KEY: 'made-up-secret-key',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    kill: () => server.stop(0),
    start,
    async close() {
      await server.stop(0);
      await rm(dir, { recursive: true, force: true });
    },
  };
}
