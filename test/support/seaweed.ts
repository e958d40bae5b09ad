import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { S3 } from '@aws-sdk/client-s3';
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
  const keys = { AWS_ACCESS_KEY_ID: 'made-up-key-id', AWS_SECRET_ACCESS_KEY: 'made-up-secret-key' };
  const credentials = { accessKeyId: keys.AWS_ACCESS_KEY_ID, secretAccessKey: keys.AWS_SECRET_ACCESS_KEY };
  const s3 = new S3({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  let server: Tethered;

  async function start() {
    server = spawnTethered(argv, {
      logFile: join(dir, 'log'),
      cwd: dir,
      env: { PATH: process.env.PATH, ...keys },
    });
    const ready = async () => {
      await s3.createBucket({ Bucket: 'retrial' }).catch(() => undefined);
      return s3.putObject({ Bucket: 'retrial', Key: 'ready', Body: 'x'.repeat(4096) }).catch(() => false);
    };
    await waitUntil('SeaweedFS', ready, { everyMs: 200 });
  }

  await start();
  return {
    env: {
      RETRIAL_STORE: 's3://retrial/evals',
      AWS_ENDPOINT_URL: endpoint,
      ...keys,
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    kill: () => server.stop(0),
    start,
    async close() {
      s3.destroy();
      await server.stop(0);
      await rm(dir, { recursive: true, force: true });
    },
  };
}
