/** A registry of stand-in images made from this machine's static busybox, for nodes that can reach no other. */
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmod, cp, mkdir, mkdtemp, readdir, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';

const manifestType = 'application/vnd.oci.image.manifest.v1+json';
const webServer =
  'mkdir -p /www /var/log/nginx; : >>/var/log/nginx/access.log; echo ok >/www/index.html; exec httpd -f -h /www';
const commands: Record<string, string[]> = {
  pause: ['catatonit', '-P'],
  busybox: ['sh'],
  nginx: ['catatonit', '--', 'sh', '-c', webServer],
  httpd: ['catatonit', '--', 'sh', '-c', webServer],
};

/** Other tags do not exist, as tasks about a failing pull expect. */
const releaseTag = /^(latest|alpine|stable|\d.*)$/;

export interface StandInRegistry {
  url: string;
  close(): void;
}

/** Each folder in `extras` is laid over busybox as the image of that name. One with no command of ours idles. */
export async function standInRegistry(extras?: string): Promise<StandInRegistry> {
  const blobs = new Map<string, Buffer>();
  const add = (mediaType: string, content: Buffer) => {
    const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
    blobs.set(digest, content);
    return { mediaType, digest, size: content.length };
  };
  const addJson = (mediaType: string, value: object) => add(mediaType, Buffer.from(JSON.stringify(value)));
  const layer = (tar: Buffer) => add('application/vnd.oci.image.layer.v1.tar', tar);

  const base = layer(await busyboxLayer());
  const extended = extras ? await readdir(extras) : [];
  const manifests = new Map<string, string>();
  for (const name of new Set([...Object.keys(commands), ...extended])) {
    const layers = extras && extended.includes(name) ? [base, layer(await tar(join(extras, name)))] : [base];
    const config = addJson('application/vnd.oci.image.config.v1+json', {
      architecture: process.arch === 'x64' ? 'amd64' : process.arch,
      os: 'linux',
      config: { Env: ['PATH=/bin'], Cmd: commands[name] ?? commands.pause },
      rootfs: { type: 'layers', diff_ids: layers.map(({ digest }) => digest) },
    });
    manifests.set(
      name,
      addJson(manifestType, { schemaVersion: 2, mediaType: manifestType, config, layers }).digest,
    );
  }

  const server = createServer((request, reply) => {
    const [, name = '', part, ref = ''] =
      /([^/]+)\/(manifests|blobs)\/([^/?]+)/.exec(request.url ?? '') ?? [];
    const digest = releaseTag.test(ref) ? manifests.get(name) : ref;
    const body = digest && blobs.get(digest);
    if (!body) return void reply.writeHead(404).end();
    const type = part === 'manifests' ? manifestType : 'application/octet-stream';
    reply.writeHead(200, {
      'content-type': type,
      'content-length': body.length,
      'docker-content-digest': digest,
    });
    reply.end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function busyboxLayer(): Promise<Buffer> {
  const root = await mkdtemp(join(tmpdir(), 'image-'));
  try {
    await chmod(root, 0o755);
    for (const folder of ['bin', 'etc', 'tmp']) await mkdir(join(root, folder));
    await writeFile(join(root, 'etc/passwd'), 'root:x:0:0::/:/bin/sh\n');
    for (const name of ['busybox', 'catatonit']) {
      await cp(await which(name), join(root, 'bin', name), { dereference: true });
    }
    const applets = await execa('busybox', ['--list'], { lines: true });
    for (const applet of applets.stdout.filter((name) => name !== 'busybox')) {
      await symlink('busybox', join(root, 'bin', applet));
    }
    return await tar(root);
  } finally {
    await rm(root, { recursive: true });
  }
}

async function tar(folder: string): Promise<Buffer> {
  const args = ['--create', '--owner=0', '--group=0', '--directory', folder, '.'];
  return Buffer.from(
    (await execa('tar', args, { encoding: 'buffer', stripFinalNewline: false, maxBuffer: 2 ** 30 })).stdout,
  );
}
